/* The plain SVD of the patch matrix mixes two patterns wherever their singular values nearly tie,
 * and a mixture takes more bits than either. So the basis is the one nearest to giving the scores
 * that survive quantising: with S those scores and X the patches, the orthogonal Q that minimises
 * |S - Q X| is U V^T, for the SVD U D V^T of S X^T. Rounds of this start from the cosines. */
#include "patch/basis_fit.h"

#include "base/context.h"
#include "base/memory.h"
#include "entropy/bits.h"
#include "entropy/trellis.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>

enum {
    N = BASIS_LAYERS,
    SVD_WORK = 8 * N * N,
    BITS_FOR_A_PAIR = 5,
    ROUNDS = 2,
    FEWEST_PATCHES = 4 * N
};

/* In steps: a score that quantising keeps. */
static const float SURVIVES = 1.3f;

/* A pull toward the last round's basis, for layers in which no score survives. */
static const float INERTIA = 10;

/* The share of a turn's gain in one round that lasts once the scores are chosen afresh. */
static const double LASTING_GAIN = 0.6;

typedef float square[N][N];

/* Keeps the patches in which something survives, in steps, padded with zeros to whole vectors. */
static size_t keep_busy_patches(patch_sample sample, float step, float *peaks)
{
    memset(peaks, 0, sample.count * sizeof *peaks);
    for (size_t k = 1; k <= N; k++)
        for (size_t i = 0; i < sample.count; i++) {
            float size = fabsf(sample.layers[k * sample.stride + i]);
            peaks[i] = size > peaks[i] ? size : peaks[i];
        }
    size_t kept = 0;
    for (size_t k = 1; k <= N; k++) {
        float *layer = sample.layers + k * sample.stride;
        kept = 0;
        for (size_t i = 0; i < sample.count; i++) {
            layer[kept] = layer[i] * (1 / step);
            kept += peaks[i] > SURVIVES * step;
        }
        for (; kept % SIMD_MAX_LANES; kept++)
            layer[kept] = 0;
    }
    return kept;
}

/* One round. `weights` gets how much each layer's scores resist a turn. */
static bool refit(const patch_sample *sample, float *scores, square basis, float weights[N])
{
    const float *patches = sample->layers + sample->stride;
    SIMD_CALL(multiply_fused)
    (&(product){.rows = N,
                .depth = N,
                .columns = sample->count,
                .a = basis[0],
                .a_row_step = N,
                .a_depth_step = 1,
                .b = patches,
                .b_stride = sample->stride,
                .c = scores,
                .c_stride = sample->count});
    for (size_t i = 0; i < N * sample->count; i++)
        scores[i] = fabsf(scores[i]) > SURVIVES ? scores[i] : 0;
    square cross, u, vt;
    memcpy(cross, basis, sizeof cross);
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, N, N, (int)sample->count, 1, scores,
                (int)sample->count, patches, (int)sample->stride, INERTIA, cross[0], N);
    for (size_t k = 0; k < N; k++)
        weights[k] = cblas_sdot(N, cross[k], 1, basis[k], 1);
    float sigma[N], work[SVD_WORK];
    lapack_int indices[8 * N];
    /* By columns this factorises the transpose, and gives the transpose of the same product. */
    if (LAPACKE_sgesdd_work(LAPACK_COL_MAJOR, 'A', N, N, cross[0], N, sigma, u[0], N, vt[0], N,
                            work, SVD_WORK, indices) != 0)
        return false;
    cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, N, N, N, 1, u[0], N, vt[0], N, 0,
                basis[0], N);
    return true;
}

/* Undoes the basis one rotation at a time, and keeps those that are worth their bits. */
static double list_turns(square found, const float weights[N], double bit_worth, patch_basis *basis)
{
    double bits = 0;
    for (int i = 0; i < N; i++)
        for (int j = i + 1; j < N; j++) {
            double angle = atan((double)found[i][j] / (found[i][i] != 0 ? found[i][i] : 1e-9));
            basis_turn turn = {(uint8_t)(i + 1), (uint8_t)(j + 1),
                               (int8_t)lround(TANGENT_UNIT * tan(angle / 2))};
            double cost = BITS_FOR_A_PAIR + signed_length(turn.tangent);
            if (!turn.tangent ||
                LASTING_GAIN * angle * angle * (weights[i] + weights[j]) < cost * bit_worth)
                continue;
            float cosine, sine;
            turn_angle(turn, &cosine, &sine);
            cblas_srot(N, &found[0][i], N, &found[0][j], N, cosine, sine);
            basis->turns[basis->count++] = turn;
            bits += cost;
        }
    return bits;
}

static double cost_of(const patch_sample *sample, float lambda)
{
    double cost = 0;
    for (size_t k = 1; k <= N; k++)
        cost +=
            SIMD_CALL(guess_cost)(sample->layers + k * sample->stride, 1, sample->count, lambda);
    return cost;
}

svdimg_status fit_basis(patch_sample sample, float step, float lambda, patch_basis *basis)
{
    basis->count = 0;
    float *scores = allocate(sample.stride, N * sizeof *scores);
    if (!scores)
        return SVDIMG_OUT_OF_MEMORY;
    sample.count = keep_busy_patches(sample, step, scores);
    square found = {{0}};
    float weights[N];
    for (size_t k = 0; k < N; k++)
        found[k][k] = 1;
    bool fitted = sample.count >= FEWEST_PATCHES;
    for (int round = 0; round < ROUNDS && fitted; round++)
        fitted = refit(&sample, scores, found, weights);
    release(scores);
    if (!fitted)
        return SVDIMG_OK;
    double before = cost_of(&sample, lambda),
           bits = list_turns(found, weights, lambda * sqrt(sample.share), basis);
    SIMD_CALL(coefficients_to_scores)(basis, sample.layers, sample.count, sample.stride);
    if (before - cost_of(&sample, lambda) < bits * lambda * sqrt(sample.share))
        basis->count = 0;
    return SVDIMG_OK;
}
