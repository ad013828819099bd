/* ONNX Runtime's tables of functions, and its statuses. A status of NULL is success. */
#ifndef TENRED_ONNXRUNTIME_ORT_H
#define TENRED_ONNXRUNTIME_ORT_H

#include <onnxruntime_c_api.h>
#include <tenred/tenred.h>

#define PROVIDER_NAME "TenredExecutionProvider"
/* The first with kernel registries. Newer headers give a plugin that runs on it too. */
constexpr int API_VERSION = 24;

extern const OrtApi *ort;
extern const OrtEpApi *ort_ep;

#define TRY(call)                                                                                  \
    do {                                                                                           \
        OrtStatus *failure_ = (call);                                                              \
        if (failure_)                                                                              \
            return failure_;                                                                       \
    } while (0)

#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED [[gnu::visibility("default")]]
#endif

[[gnu::format(printf, 2, 3)]]
OrtStatus *fail(OrtErrorCode code, const char *format, ...);
[[gnu::format(printf, 3, 4)]]
void say(const OrtLogger *logger, OrtLoggingLevel level, const char *format, ...);
/* With the library's message. */
OrtStatus *status_of(tenred_status status);
/* Releases the status, for a question whose failure only means "no". */
bool went_well(OrtStatus *status);

#endif
