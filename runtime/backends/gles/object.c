#include "object.h"

#include <stdlib.h>

static void put_in(kiln_gl_object **list, kiln_gl_object *object)
{
    object->next = *list;
    if (*list) (*list)->place = &object->next;
    object->place = list;
    *list = object;
}

static void take_out(kiln_gl_object *object)
{
    *object->place = object->next;
    if (object->next) object->next->place = object->place;
}

static void delete_names(const kiln_gl_functions *call, const kiln_gl_object *object)
{
    if (object->borrowed) return;
    if (object->texture) call->glDeleteTextures(1, &object->texture);
    if (object->buffer) call->glDeleteBuffers(1, &object->buffer);
    if (object->program) call->glDeleteProgram(object->program);
    if (object->queries[0]) call->glDeleteQueriesEXT(2, object->queries);
    if (object->fence) call->glDeleteSync(object->fence);
}

static void free_dead(kiln_gl_session *s, bool deleting)
{
    while (s->dead) {
        kiln_gl_object *object = s->dead;
        s->dead = object->next;
        if (deleting) delete_names(&s->call, object);
        free(object);
    }
}

void kiln_gl_sweep(kiln_gl_session *s)
{
    kiln_lock_take(&s->lock);
    free_dead(s, true);
    kiln_lock_give(&s->lock);
}

/* Gives the lock back. The last to let go of a closed session frees it. */
static void unlock(kiln_gl_session *s)
{
    const bool last = s->closed && !s->live;
    kiln_lock_give(&s->lock);
    if (!last) return;
    kiln_lock_destroy(&s->lock);
    free(s);
}

void *kiln_gl_new_object(kiln_gl_session *s, size_t size)
{
    kiln_gl_object *object = calloc(1, size);
    if (!object) {
        (void)kiln_out_of_memory();
        return NULL;
    }
    object->handle = (kiln_handle){s->driver, s};
    object->references = 1;
    kiln_lock_take(&s->lock);
    put_in(&s->live, object);
    kiln_lock_give(&s->lock);
    return object;
}

void kiln_gl_retain(kiln_gl_object *object)
{
    kiln_gl_session *s = kiln_gl_owner_of(object);
    kiln_lock_take(&s->lock);
    object->references++;
    kiln_lock_give(&s->lock);
}

void kiln_gl_release(void *held)
{
    kiln_gl_object *object = held;
    if (!object) return;
    kiln_gl_session *s = kiln_gl_owner_of(object);
    kiln_lock_take(&s->lock);
    if (!--object->references) {
        take_out(object);
        put_in(&s->dead, object);
        if (s->closed || kiln_gl_is_entered(s)) {
            free_dead(s, !s->closed);
        } else if (kiln_gl_enter_quietly(s)) {
            free_dead(s, true);
            kiln_gl_leave_quietly(s);
        }
    }
    unlock(s);
}

kiln_status kiln_gl_begin_session(const kiln_driver *driver, kiln_gl_session **out)
{
    kiln_gl_session *s = *out = calloc(1, sizeof *s);
    if (!s) return kiln_out_of_memory();
    kiln_lock_init(&s->lock);
    s->driver = driver;
    return kiln_gl_load(&s->call);
}

/* What the caller still holds loses its names now: later, they could be another context's. */
void kiln_gl_end_session(kiln_gl_session *s)
{
    if (!s) return;
    kiln_lock_take(&s->lock);
    const bool at_hand = s->egl.context && kiln_gl_enter_quietly(s);
    free_dead(s, at_hand);
    if (at_hand) {
        if (s->live) s->call.glFinish(); /* So its events need no more waiting for. */
        for (kiln_gl_object *held = s->live; held; held = held->next) delete_names(&s->call, held);
        if (s->sampler) s->call.glDeleteSamplers(1, &s->sampler);
        kiln_gl_leave_quietly(s);
    }
    kiln_gl_detach(s);
    s->closed = true;
    unlock(s);
}
