// Runs the C++ of docs/building.md, which `check` copies to manual.hpp.
#include "manual.hpp"

#include <gpuprim/headless.h>

#include <array>
#include <string>

namespace {

void expect(bool holds, const std::string &what) {
    if (!holds) {
        throw std::logic_error("expected " + what);
    }
}

template <typename Call> void expect_error(const std::string &part, Call call) {
    std::string message;
    try {
        call();
    } catch (const std::runtime_error &error) {
        message = error.what();
    }
    expect(message.find(part) != std::string::npos, part + " in the message \"" + message + '"');
}

template <typename Data> uint32_t upload(const context &gp, const Data &data) {
    gpuprim_buffer_desc desc{};
    desc.size = sizeof data;
    desc.data = &data;
    uint32_t buffer = 0;
    expect(gpuprim_buffer_create(gp.get(), &desc, &buffer) == GPUPRIM_OK, "a buffer");
    return buffer;
}

void run() {
    using words = std::array<uint32_t, 5>;
    const context gp = start(gpuprim_headless_get_proc_address);
    const uint32_t depths = upload(gp, std::array<float, 5>{2.5f, -1.0f, 9.0f, 0.25f, 100.0f});
    const uint32_t ids = upload(gp, words{0, 1, 2, 3, 4});
    const uint32_t draw = upload(gp, uint32_t{4});
    sort_far_to_near(gp, depths, ids, draw, 5);

    words order{};
    gpuprim_download_desc download{};
    download.buffer = ids;
    download.size = sizeof order;
    download.out_data = order.data();
    expect(gpuprim_buffer_download(gp.get(), &download) == GPUPRIM_OK, "a download");
    expect(order == words{2, 0, 3, 1, 4}, "four sprites from far to near, and the fifth untouched");

    expect_error("keys", [&] { sort_far_to_near(gp, depths, ids, draw, 6); });
    expect_error("get_proc_address", [] { start(nullptr); });
}

} // namespace

int main() {
    gpuprim_headless *headless = nullptr;
    expect(gpuprim_headless_create(nullptr, &headless) == GPUPRIM_OK, "a GL context");
    run();
    gpuprim_headless_destroy(headless);
}
