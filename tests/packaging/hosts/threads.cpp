// A C++ program with two GL contexts, at work on two threads at once. The first thread to finish
// destroys its context under the other's feet.
#include "workload.h"

#include <gpuprim/headless.h>

#include <future>
#include <iostream>
#include <memory>

namespace {

bool work(uint32_t rounds) {
    gpuprim_message message{};
    gpuprim_headless_desc desc{};
    desc.out_message = &message;
    gpuprim_headless *created = nullptr;
    if (gpuprim_headless_create(&desc, &created) != GPUPRIM_OK) {
        std::cerr << message.text << '\n';
        return false;
    }
    std::unique_ptr<gpuprim_headless, decltype(&gpuprim_headless_destroy)> headless(
        created, gpuprim_headless_destroy);
    return workload_run(gpuprim_headless_get_proc_address, nullptr, rounds);
}

} // namespace

int main() {
    auto brief = std::async(std::launch::async, work, 5);
    auto lasting = std::async(std::launch::async, work, 50);
    return brief.get() && lasting.get() ? 0 : 1;
}
