% -- Defines has_vnni. Drivers compile for older processors than they run on, so their macros do not tell.
% -- A virtual machine takes many microseconds to answer: ask once.
% prelude(function()
int has_vnni(void) {
#ifdef __AVX512BW__
  uint a = 7, b, c = 0, d;
  __asm__ volatile("cpuid" : "+a"(a), "=b"(b), "+c"(c), "=d"(d));
  return c >> 11 & 1;
#else
  return 0;
#endif
}
% end)
