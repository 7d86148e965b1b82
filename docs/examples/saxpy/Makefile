# The same program with no CMake.
KILN ?= $(shell pkg-config --variable=generator kiln)
CPPFLAGS += -Ikernels $(shell pkg-config --cflags kiln)
LDLIBS += $(shell pkg-config --libs kiln)

app: main.c kernels.stamp
	$(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) main.c kernels/demo.c $(LDLIBS) -o $@

kernels.stamp: saxpy.yaml
	$(KILN) generate saxpy.yaml --name demo --out kernels --depfile $@.d --depfile-target $@
	touch $@

-include kernels.stamp.d
