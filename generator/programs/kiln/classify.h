/* `kiln classify`: what Kiln makes of a device's strings. */
#ifndef KILN_PROGRAMS_KILN_CLASSIFY_H
#define KILN_PROGRAMS_KILN_CLASSIFY_H

/* argv[0] is "classify". Returns the status to exit with. */
int classify_main(int argc, char **argv);

#endif
