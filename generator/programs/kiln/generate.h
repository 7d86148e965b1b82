/* `kiln generate` and `kiln show`. argv[0] is the command's name. Each returns the exit status. */
#ifndef KILN_PROGRAMS_KILN_GENERATE_H
#define KILN_PROGRAMS_KILN_GENERATE_H

int generate_main(int argc, char **argv);
int show_main(int argc, char **argv);

#endif
