/* Variables that free themselves, so that a function may return from anywhere:
 *
 *     SCOPED_BLOCK double *sums = allocate(count, sizeof *sums);
 *     SCOPED(svdimg_image_free) svdimg_image made = {0};
 *     TRY(draw(context, sums, &made));
 *     *picture = TAKE(made);
 *
 * Give each a value where it is declared. */
#ifndef SVDIMG_BASE_SCOPED_H
#define SVDIMG_BASE_SCOPED_H

/* The function is given the variable's address when its scope ends. */
#define SCOPED(free_function) __attribute__((cleanup(free_function)))

/* For a pointer from allocate(). */
#define SCOPED_BLOCK SCOPED(release_variable)
void release_variable(const void *variable);

/* Yields the value and leaves zeros, which are safe to free. */
#define TAKE(variable)                                                                             \
    __extension__({                                                                                \
        __typeof__(variable) taken_value = (variable);                                             \
        (variable) = (__typeof__(variable)){0};                                                    \
        taken_value;                                                                               \
    })

#endif
