/* The functions of EGL and GLES that Kiln calls, all found at run time. */
#ifndef KILN_GLES_FUNCTIONS_H
#define KILN_GLES_FUNCTIONS_H

#include "base/error.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl31.h>

#include <GLES2/gl2ext.h>

/* Each is X(name without its prefix, the middle of its type's name). */
#define KILN_EGL_FUNCTIONS(X)                                                                      \
    X(BindAPI, BINDAPI)                                                                            \
    X(ChooseConfig, CHOOSECONFIG)                                                                  \
    X(CreateContext, CREATECONTEXT)                                                                \
    X(CreatePbufferSurface, CREATEPBUFFERSURFACE)                                                  \
    X(DestroyContext, DESTROYCONTEXT)                                                              \
    X(DestroySurface, DESTROYSURFACE)                                                              \
    X(GetCurrentContext, GETCURRENTCONTEXT)                                                        \
    X(GetCurrentDisplay, GETCURRENTDISPLAY)                                                        \
    X(GetCurrentSurface, GETCURRENTSURFACE)                                                        \
    X(GetDisplay, GETDISPLAY)                                                                      \
    X(GetError, GETERROR)                                                                          \
    X(GetProcAddress, GETPROCADDRESS)                                                              \
    X(Initialize, INITIALIZE)                                                                      \
    X(MakeCurrent, MAKECURRENT)                                                                    \
    X(QueryAPI, QUERYAPI)                                                                          \
    X(QueryString, QUERYSTRING)

#define KILN_GL_FUNCTIONS(X)                                                                       \
    X(ActiveTexture, ACTIVETEXTURE)                                                                \
    X(AttachShader, ATTACHSHADER)                                                                  \
    X(BindBuffer, BINDBUFFER)                                                                      \
    X(BindBufferRange, BINDBUFFERRANGE)                                                            \
    X(BindImageTexture, BINDIMAGETEXTURE)                                                          \
    X(BindSampler, BINDSAMPLER)                                                                    \
    X(BindTexture, BINDTEXTURE)                                                                    \
    X(BufferData, BUFFERDATA)                                                                      \
    X(BufferSubData, BUFFERSUBDATA)                                                                \
    X(ClientWaitSync, CLIENTWAITSYNC)                                                              \
    X(CompileShader, COMPILESHADER)                                                                \
    X(CopyBufferSubData, COPYBUFFERSUBDATA)                                                        \
    X(CreateProgram, CREATEPROGRAM)                                                                \
    X(CreateShader, CREATESHADER)                                                                  \
    X(DeleteBuffers, DELETEBUFFERS)                                                                \
    X(DeleteProgram, DELETEPROGRAM)                                                                \
    X(DeleteSamplers, DELETESAMPLERS)                                                              \
    X(DeleteShader, DELETESHADER)                                                                  \
    X(DeleteSync, DELETESYNC)                                                                      \
    X(DeleteTextures, DELETETEXTURES)                                                              \
    X(DetachShader, DETACHSHADER)                                                                  \
    X(DispatchCompute, DISPATCHCOMPUTE)                                                            \
    X(FenceSync, FENCESYNC)                                                                        \
    X(Finish, FINISH)                                                                              \
    X(Flush, FLUSH)                                                                                \
    X(GenBuffers, GENBUFFERS)                                                                      \
    X(GenSamplers, GENSAMPLERS)                                                                    \
    X(GenTextures, GENTEXTURES)                                                                    \
    X(GetBufferParameteri64v, GETBUFFERPARAMETERI64V)                                              \
    X(GetError, GETERROR)                                                                          \
    X(GetInteger64v, GETINTEGER64V)                                                                \
    X(GetIntegeri_v, GETINTEGERI_V)                                                                \
    X(GetProgramBinary, GETPROGRAMBINARY)                                                          \
    X(GetProgramInfoLog, GETPROGRAMINFOLOG)                                                        \
    X(GetProgramiv, GETPROGRAMIV)                                                                  \
    X(GetShaderInfoLog, GETSHADERINFOLOG)                                                          \
    X(GetShaderiv, GETSHADERIV)                                                                    \
    X(GetString, GETSTRING)                                                                        \
    X(GetTexLevelParameteriv, GETTEXLEVELPARAMETERIV)                                              \
    X(GetTexParameteriv, GETTEXPARAMETERIV)                                                        \
    X(GetUniformLocation, GETUNIFORMLOCATION)                                                      \
    X(IsBuffer, ISBUFFER)                                                                          \
    X(IsTexture, ISTEXTURE)                                                                        \
    X(LinkProgram, LINKPROGRAM)                                                                    \
    X(MapBufferRange, MAPBUFFERRANGE)                                                              \
    X(MemoryBarrier, MEMORYBARRIER)                                                                \
    X(PixelStorei, PIXELSTOREI)                                                                    \
    X(ProgramBinary, PROGRAMBINARY)                                                                \
    X(ProgramParameteri, PROGRAMPARAMETERI)                                                        \
    X(SamplerParameteri, SAMPLERPARAMETERI)                                                        \
    X(ShaderSource, SHADERSOURCE)                                                                  \
    X(TexParameteri, TEXPARAMETERI)                                                                \
    X(TexStorage2D, TEXSTORAGE2D)                                                                  \
    X(TexStorage3D, TEXSTORAGE3D)                                                                  \
    X(TexSubImage2D, TEXSUBIMAGE2D)                                                                \
    X(TexSubImage3D, TEXSUBIMAGE3D)                                                                \
    X(Uniform4uiv, UNIFORM4UIV)                                                                    \
    X(UnmapBuffer, UNMAPBUFFER)                                                                    \
    X(UseProgram, USEPROGRAM)

/* A pointer to one of these proves nothing: call it only if its extension is listed. */
#define KILN_GL_EXTENSION_FUNCTIONS(X)                                                             \
    X(BufferStorageEXT, BUFFERSTORAGEEXT)                                                          \
    X(DeleteQueriesEXT, DELETEQUERIESEXT)                                                          \
    X(GenQueriesEXT, GENQUERIESEXT)                                                                \
    X(GetQueryivEXT, GETQUERYIVEXT)                                                                \
    X(GetQueryObjectui64vEXT, GETQUERYOBJECTUI64VEXT)                                              \
    X(QueryCounterEXT, QUERYCOUNTEREXT)                                                            \
    X(TexBufferEXT, TEXBUFFEREXT)

#define KILN_EGL_FIELD(name, type) PFNEGL##type##PROC egl##name;
#define KILN_GL_FIELD(name, type) PFNGL##type##PROC gl##name;
typedef struct kiln_gl_functions {
    KILN_EGL_FUNCTIONS(KILN_EGL_FIELD)
    KILN_GL_FUNCTIONS(KILN_GL_FIELD)
    KILN_GL_EXTENSION_FUNCTIONS(KILN_GL_FIELD)
} kiln_gl_functions;

/* Fails with KILN_ERR_NO_DEVICE. The libraries stay loaded. */
kiln_status kiln_gl_load(kiln_gl_functions *out);

#endif
