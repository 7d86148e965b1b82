#include "first.h"
#include "second.h"

#include <iostream>
#include <stdexcept>

static void check(kiln_status status)
{
    if (status != KILN_OK) throw std::runtime_error(kiln_error_message());
}

int main()
{
    kiln_context *ctx;
    check(kiln_context_create(nullptr, &ctx));
    float value = 5;
    auto triple = first_saxpy_defaults();
    for (kiln_buffer *buffer : {&triple.x, &triple.y}) {
        buffer->length = 1;
        check(kiln_buffer_alloc(ctx, buffer));
        check(kiln_buffer_write(ctx, buffer, &value, sizeof value));
    }

    auto negate = second_saxpy_defaults();
    negate.y = triple.y;
    check(first_saxpy(ctx, &triple));
    check(second_saxpy(ctx, &negate));

    check(kiln_buffer_read(ctx, &negate.y, &value, sizeof value));
    std::cout << value << '\n';
    kiln_buffer_free(&triple.x);
    kiln_buffer_free(&triple.y);
    kiln_context_destroy(ctx);
}
