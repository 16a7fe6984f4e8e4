/* Dhillon and Parlett's twisted factorisation: eliminate from both ends, and solve outward from the
 * row where the two meet with the least left over. Each lane takes one eigenvalue.
 *
 * Against LAPACK's dstedc, which finds every vector, this saves 29% of exporting 50 layers at 3 MP,
 * and 15% of a rank-200 compress at 0.4 MP. */
#include "linalg/eigen.h"

#include <math.h>

/* Stops a decaying vector short of the denormals, which are slow. */
static const double FADED = 1e-100;

typedef double lanes[TWISTS];

SIMD_INLINE void eliminate(const eigen_problem *problem, const lanes values, lanes *restrict down,
                           lanes *restrict up)
{
    size_t last = problem->size - 1;
    const double *diagonal = problem->diagonal, *off = problem->off_diagonal;
    double least_pivot = 1e-30 * problem->values[0];
    lanes from_top, from_bottom;
    for (size_t k = 0; k < TWISTS; k++) {
        from_top[k] = diagonal[0] - values[k];
        from_bottom[k] = diagonal[last] - values[k];
    }
    for (size_t i = 0, j = last; i < last; i++, j--)
#pragma omp simd
        for (size_t k = 0; k < TWISTS; k++) {
            down[i][k] = off[i] / (fabs(from_top[k]) > least_pivot ? from_top[k] : least_pivot);
            up[j][k] =
                off[j - 1] / (fabs(from_bottom[k]) > least_pivot ? from_bottom[k] : least_pivot);
            from_top[k] = diagonal[i + 1] - values[k] - down[i][k] * off[i];
            from_bottom[k] = diagonal[j - 1] - values[k] - up[j][k] * off[j - 1];
        }
}

SIMD_INLINE void find_twists(const eigen_problem *problem, const lanes values, lanes *down,
                             lanes *up, lanes twists)
{
    static const lanes NONE;
    lanes least;
    for (size_t k = 0; k < TWISTS; k++) {
        least[k] = INFINITY;
        twists[k] = 0;
    }
    for (size_t i = 0; i < problem->size; i++) {
        bool is_last = i + 1 == problem->size;
        const double *above = i ? down[i - 1] : NONE, *below = is_last ? NONE : up[i + 1];
        double before = i ? problem->off_diagonal[i - 1] : 0,
               after = is_last ? 0 : problem->off_diagonal[i];
        double diagonal = problem->diagonal[i], row = (double)i;
#pragma omp simd
        for (size_t k = 0; k < TWISTS; k++) {
            double left_over = fabs(diagonal - values[k] - above[k] * before - below[k] * after);
            twists[k] = left_over < least[k] ? row : twists[k];
            least[k] = left_over < least[k] ? left_over : least[k];
        }
    }
}

void SIMD_NAME(twisted_vectors)(const eigen_problem *problem, size_t first, size_t count,
                                double *vectors, double *work)
{
    size_t size = problem->size;
    lanes values, twists, *down = (lanes *)work, *up = down + size;
    for (size_t k = 0; k < TWISTS; k++)
        values[k] = problem->values[first + (k < count ? k : 0)];
    eliminate(problem, values, down, up);
    find_twists(problem, values, down, up, twists);
    for (size_t k = 0; k < count; k++) {
        double *vector = memset(vectors + (first + k) * size, 0, size * sizeof *vector);
        size_t twist = (size_t)twists[k];
        double entry = vector[twist] = 1;
        for (size_t i = twist; i > 0 && fabs(entry) > FADED; i--)
            vector[i - 1] = entry *= -down[i - 1][k];
        entry = 1;
        for (size_t i = twist + 1; i < size && fabs(entry) > FADED; i++)
            vector[i] = entry *= -up[i][k];
    }
}
