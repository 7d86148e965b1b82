/* `kiln import`. */
#ifndef KILN_PROGRAMS_KILN_IMPORT_H
#define KILN_PROGRAMS_KILN_IMPORT_H

/* argv[0] is the command's name. Returns the exit status. */
int import_main(int argc, char **argv);

#endif
