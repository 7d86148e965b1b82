/* `kiln import`: an ONNX model in, a pipeline and its weights out. */
#ifndef KILN_IMPORT_ONNX_IMPORT_H
#define KILN_IMPORT_ONNX_IMPORT_H

/* argv[0] is the command's name. Returns the exit status. */
int import_main(int argc, char **argv);

#endif
