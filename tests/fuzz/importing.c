#include "importing.h"

#include "fuzz.h"

#include <regex.h>
#include <stdio.h>

#ifdef __GLIBC__
/* Only the stream is diverted, so a sanitizer's report still shows. */
void import_with_check(bool (*import)(const import_request *, const void *), const char *model,
                       const void *options)
{
    char *message = NULL;
    size_t size = 0;
    FILE *real = stderr;
    FUZZ_CHECK((stderr = open_memstream(&message, &size)));
    import(&(import_request){model, .out = fuzz_path("out")}, options);
    fclose(stderr);
    stderr = real;
    fputs(message, stderr);
    regex_t inside;
    FUZZ_CHECK(!regcomp(&inside, "#[0-9]+:[0-9]+: |model\\.yaml:[0-9]", REG_EXTENDED | REG_NOSUB));
    FUZZ_CHECK(regexec(&inside, message, 0, NULL, 0) == REG_NOMATCH);
    regfree(&inside);
    free(message);
}
#else
void import_with_check(bool (*import)(const import_request *, const void *), const char *model,
                       const void *options)
{
    import(&(import_request){model, .out = fuzz_path("out")}, options);
}
#endif
