#include "command.h"

void kiln_cover_items(kiln_command *command)
{
    for (int i = 0; i < 3; i++) {
        const size_t unit = command->ragged || !command->local[i] ? 1 : command->local[i];
        command->global[i] = (command->items[i] + unit - 1) / unit * unit;
    }
}
