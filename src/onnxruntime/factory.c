/* What ONNX Runtime loads. The provider attaches to the CPU that ONNX Runtime reports, whichever
 * OpenCL device it uses, so tensors stay in host memory and no copy nodes are added. */
#include "provider.h"

static const char *ORT_API_CALL get_name(const OrtEpFactory *) {
    return PROVIDER_NAME;
}

static const char *ORT_API_CALL get_vendor(const OrtEpFactory *) {
    return "tenred";
}

static uint32_t ORT_API_CALL get_vendor_id(const OrtEpFactory *) {
    return 0;
}

static const char *ORT_API_CALL get_version(const OrtEpFactory *) {
    return tenred_version();
}

static OrtStatus *ORT_API_CALL get_devices(OrtEpFactory *factory,
                                           const OrtHardwareDevice *const *hardware,
                                           size_t hardware_count, OrtEpDevice **devices,
                                           size_t capacity, size_t *count) {
    *count = 0;
    for (size_t i = 0; i < hardware_count && *count == 0 && capacity > 0; i++) {
        if (ort->HardwareDevice_Type(hardware[i]) == OrtHardwareDeviceType_CPU) {
            TRY(ort_ep->CreateEpDevice(factory, hardware[i], nullptr, nullptr, &devices[0]));
            *count = 1;
        }
    }
    return nullptr;
}

static OrtStatus *ORT_API_CALL create_provider(OrtEpFactory *, const OrtHardwareDevice *const *,
                                               const OrtKeyValuePairs *const *, size_t,
                                               const OrtSessionOptions *options,
                                               const OrtLogger *logger, OrtEp **out) {
    return provider_create(out, options, logger);
}

static void ORT_API_CALL release_provider(OrtEpFactory *, OrtEp *ep) {
    if (ep)
        provider_destroy(ep);
}

static OrtStatus *ORT_API_CALL create_no_transfer(OrtEpFactory *, OrtDataTransferImpl **transfer) {
    *transfer = nullptr;
    return nullptr;
}

static bool ORT_API_CALL is_stream_aware(const OrtEpFactory *) {
    return false;
}

/* It has no state, so every registration shares it. */
static OrtEpFactory the_factory = {
    .ort_version_supported = API_VERSION,
    .GetName = get_name,
    .GetVendor = get_vendor,
    .GetVendorId = get_vendor_id,
    .GetVersion = get_version,
    .GetSupportedDevices = get_devices,
    .CreateEp = create_provider,
    .ReleaseEp = release_provider,
    .CreateDataTransfer = create_no_transfer,
    .IsStreamAware = is_stream_aware,
};

EXPORTED OrtStatus *CreateEpFactories(const char *name, const OrtApiBase *base,
                                      const OrtLogger *logger, OrtEpFactory **factories,
                                      size_t capacity, size_t *count);
EXPORTED OrtStatus *ReleaseEpFactory(OrtEpFactory *factory);

OrtStatus *CreateEpFactories(const char *, const OrtApiBase *base, const OrtLogger *,
                             OrtEpFactory **factories, size_t capacity, size_t *count) {
    ort = base->GetApi(API_VERSION);
    if (!ort) {
        ort = base->GetApi(1);
        return fail(ORT_FAIL, "this is ONNX Runtime %s; the plugin needs 1.%d or later",
                    base->GetVersionString(), API_VERSION);
    }
    ort_ep = ort->GetEpApi();
    *count = capacity > 0;
    if (capacity > 0)
        factories[0] = &the_factory;
    return nullptr;
}

OrtStatus *ReleaseEpFactory(OrtEpFactory *) {
    return nullptr;
}
