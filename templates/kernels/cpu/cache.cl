% -- Hints for the cache. PoCL ignores `prefetch`, but where Clang compiles for the host it has functions of its own.
% --
% --   FETCH(p)          asks for the line at p, which may lie outside any buffer
% --   STREAM(value, p)  stores an aligned vector that will not be read soon
% prelude(function()
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define FETCH(p) __builtin_prefetch((const void *)(size_t)(p))
#define STREAM(value, p) __builtin_nontemporal_store(value, p)
#else
#define FETCH(p) (void)0
#define STREAM(value, p) *(p) = (value)
#endif
% end)
