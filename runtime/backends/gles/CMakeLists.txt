kiln_add_backend(gles HEADERS EGL/egl.h GLES3/gl31.h)
