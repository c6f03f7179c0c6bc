/* A receipt is a download of the word where a kernel writes its call's turn number. The ticket is
 * held until the next receipt is requested, so that its staging buffer is allocated only once. */
#include "core/context.h"

#include "gl/staging.h"

bool gp_receipt_shows_run(gp_call *call, gp_receipt *receipt) {
    uint32_t turn = 0;
    if (receipt->awaited && gp_ok(call) &&
        gp_download_peek(call->gp->driver, receipt->ticket, &turn)) {
        receipt->awaited = false;
        return turn == receipt->turn;
    }
    return false;
}

void gp_ask_for_receipt(gp_call *call, gp_receipt *receipt) {
    if (receipt->ticket == 0) {
        gp_staging_reserve(call->gp->driver, sizeof(uint32_t));
    }
    call->receipt = receipt;
}

void gp_receipt_request(gp_call *call) {
    gpuprim_context *gp = call->gp;
    gp_receipt *receipt = call->receipt;
    if (!receipt || !gp_ok(call) || (gp->preparing && receipt->ticket != 0)) {
        return;
    }
    gp_download_drop(gp->driver, receipt->ticket);
    gp_range word = gp_control_words(gp, GP_CONTROL_MORE, 1);
    receipt->ticket = gp_download_request(gp->driver, word.buffer, word.offset, word.size);
    if (gp->error.status == GPUPRIM_ERROR_MEMORY) {
        gp->error.status = GPUPRIM_OK; /* the call has run; it only lacks a receipt */
    }
    receipt->turn = gp->control.turn;
    receipt->awaited = receipt->ticket != 0 && !gp->preparing;
}
