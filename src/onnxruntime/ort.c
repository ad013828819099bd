#include "ort.h"

#include <stdarg.h>
#include <stdio.h>

#define PREFIX "tenred: "

constexpr int MESSAGE_SIZE = 4096;

const OrtApi *ort;
const OrtEpApi *ort_ep;

#define FORMAT_MESSAGE(message, format)                                                            \
    char message[MESSAGE_SIZE] = PREFIX;                                                           \
    va_list values;                                                                                \
    va_start(values, format);                                                                      \
    vsnprintf((message) + sizeof PREFIX - 1, MESSAGE_SIZE - sizeof PREFIX, format, values);        \
    va_end(values)

OrtStatus *fail(OrtErrorCode code, const char *format, ...) {
    FORMAT_MESSAGE(message, format);
    return ort->CreateStatus(code, message);
}

void say(const OrtLogger *logger, OrtLoggingLevel level, const char *format, ...) {
    FORMAT_MESSAGE(message, format);
    went_well(ort->Logger_LogMessage(logger, level, message, ORT_TSTR("tenred"), 0, "plugin"));
}

OrtStatus *status_of(tenred_status status) {
    if (status == TENRED_OK)
        return nullptr;
    /* Not ORT_EP_FAIL: on that, Python's session drops the provider and runs again without it. */
    return fail(status == TENRED_INVALID ? ORT_INVALID_ARGUMENT : ORT_FAIL, "%s",
                tenred_last_error());
}

bool went_well(OrtStatus *status) {
    if (status)
        ort->ReleaseStatus(status);
    return !status;
}
