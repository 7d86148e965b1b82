/* The state of the current GL context that docs/gles.md promises to leave alone. */
#ifndef KILN_TEST_STATE_H
#define KILN_TEST_STATE_H

/* Sets it to what would hurt Kiln most, sets all that Kiln may change too, and leaves an error. */
void upset_state(void);
/* Kiln has used that many storage bindings, texture units and image units, from 0. */
void check_state(unsigned buffers, unsigned textures, unsigned images);

#endif
