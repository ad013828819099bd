/* What the command prints about timings and about missing drivers. */
#include "command.h"

#include "driver/bench/perf_report.h"
#include "driver/devices.h"

#include <string.h>
#include <sys/stat.h>

static const char *filled(const char *template, const char *name) {
    perf_result result = {
        .index = 7,
        .name = name,
        .line = "--axes=0,1 4x4:1x1",
        .schedule = "rows",
        .device = "A device",
        .time = {.median = 4e-3, .least = 1e-3, .mean = 5e-3, .most = 8e-3},
        .limit = 3e-3,
        .empty = 2e-6,
        .creation = 0.25,
        .bytes = 8000000,
    };
    assert_true(perf_template_check(template));
    begin_capture();
    perf_print(stdout, template, &result);
    end_capture();
    return output;
}

static void fields_take_a_statistic_and_a_unit(void **) {
    assert_string_equal(filled("%time% %-time% %0time% %+time%", ""), "4 1 5 8\n");
    assert_string_equal(filled("%Gbw% %-Gbw% %Miobytes% %iobytes%", ""), "2 8 8 8000000\n");
    assert_string_equal(filled("%limit% %share%%% %empty% %ctime%", ""), "3 75% 0.002 250\n");
    assert_string_equal(filled("%idx% %impl% %name% %prb%", "=a"),
                        "7 rows =a --axes=0,1 4x4:1x1\n");
    assert_contains(filled("def", "pool"), "75.0%");
}

static void a_name_stays_one_field_of_text(void **) {
    assert_string_equal(filled("%name%,%idx%", "a,\"b\""), "\"a,\"\"b\"\"\",7\n");
    assert_string_equal(filled("%name%,", "=1+1"), "\"'=1+1\",\n");
    assert_string_equal(filled("%name%,", " @x"), "\"' @x\",\n");
    assert_string_equal(filled("%name%,", "%time%"), "\"%time%\",\n");
    assert_string_equal(filled("csv", "a,b"), "perf,\"A device\",\"rows\",\"a,b\","
                                              "\" --axes=0,1 4x4:1x1\",8000000,4,2,3,75,0.002\n");
}

static void a_gpu_without_a_driver_gets_advice(void **) {
    assert_int_equal(mkdir("gpu", 0700) + mkdir("network", 0700), 0);
    write_text("gpu/class", "0x030200\n");
    write_text("gpu/vendor", "0x10de\n");
    write_text("network/class", "0x020000\n");
    write_text("network/vendor", "0x8086\n");
    const tenred_device_info devices[] = {
        {.kind = TENRED_DEVICE_CPU, .profile = TENRED_PROFILE_CPU},
        {.kind = TENRED_DEVICE_GPU, .profile = TENRED_PROFILE_NVIDIA},
    };
    begin_capture();
    print_missing_drivers(".", devices, 1);
    end_capture();
    assert_contains(output, "nvidia-opencl-icd");
    assert_null(strstr(output, "Intel"));

    begin_capture();
    print_missing_drivers(".", devices, 2);
    print_missing_drivers("absent", devices, 0);
    end_capture();
    assert_string_equal(output, "");
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_take_a_statistic_and_a_unit),
        cmocka_unit_test(a_name_stays_one_field_of_text),
        cmocka_unit_test(a_gpu_without_a_driver_gets_advice),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
