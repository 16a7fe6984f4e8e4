#include "patch/tiling.h"

enum { HALF_MAX = MAX_PATCH / 2, QUARTER_TURN = 16 };

/* cos(k pi / 32). Listed, because cos() may differ between machines. */
static const double COSINES[QUARTER_TURN + 1] = {1.0,
                                                 0.995184726672,
                                                 0.980785280403,
                                                 0.956940335732,
                                                 0.923879532511,
                                                 0.881921264348,
                                                 0.831469612303,
                                                 0.773010453363,
                                                 0.707106781187,
                                                 0.634393284164,
                                                 0.55557023302,
                                                 0.471396736826,
                                                 0.382683432365,
                                                 0.290284677254,
                                                 0.195090322016,
                                                 0.09801714033,
                                                 0.0};

static double cosine(size_t k)
{
    k %= 4 * QUARTER_TURN;
    k = min_size(k, 4 * QUARTER_TURN - k);
    return k <= QUARTER_TURN ? COSINES[k] : -COSINES[2 * QUARTER_TURN - k];
}

/* Entries of the orthonormal transforms. A square root, unlike a cosine, is rounded the same
 * everywhere. */
static double dct_2(size_t size, size_t k, size_t n)
{
    return __builtin_sqrt((k ? 2.0 : 1.0) / (double)size) *
           cosine(k * (2 * n + 1) * QUARTER_TURN / size);
}

static double dct_4(size_t size, size_t k, size_t n)
{
    return __builtin_sqrt(2.0 / (double)size) *
           cosine((2 * k + 1) * (2 * n + 1) * (QUARTER_TURN / 2) / size);
}

/* Tran's lapping filter mixes and stretches the differences across a border. Both n and m count
 * from the border. The inverse is returned transposed, as synthesis needs it. */
static double lapping(size_t half, size_t n, size_t m, bool inverse)
{
    double sum = 0;
    for (size_t k = 0; k < half; k++) {
        double stretch = k == 0 ? 1.4 : 1.15;
        sum += dct_2(half, k, half - 1 - n) * (inverse ? 1 / stretch : stretch) *
               dct_4(half, k, half - 1 - m);
    }
    return sum;
}

/* The first cell's half of every function; the second is its mirror image, up to sign. */
static void first_halves(size_t side, bool inverse, double functions[MAX_PATCH][MAX_PATCH])
{
    size_t half = side / 2;
    for (size_t m = 0; m < half; m++) {
        double mix[HALF_MAX];
        for (size_t n = 0; n < half; n++)
            mix[n] = lapping(half, n, m, inverse);
        for (size_t k = 0; k < side; k++) {
            double mixed = 0;
            for (size_t n = 0; n < half; n++)
                mixed += dct_2(side, k, n) * mix[n];
            functions[k][half + m] = (dct_2(side, k, m) + mixed) / 2;
            functions[k][half - 1 - m] = (dct_2(side, k, m) - mixed) / 2;
        }
    }
}

/* Synthesis functions get length 1, so that an error in any coefficient costs the same. */
static void set_functions(patch_tiling *tiling)
{
    size_t side = tiling->side;
    double analysis[MAX_PATCH][MAX_PATCH] = {{0}}, synthesis[MAX_PATCH][MAX_PATCH] = {{0}};
    first_halves(side, false, analysis);
    first_halves(side, true, synthesis);
    for (size_t k = 0; k < side; k++) {
        double squares = 0;
        for (size_t j = 0; j < side; j++)
            squares += synthesis[k][j] * synthesis[k][j];
        double length = __builtin_sqrt(2 * squares);
        float sign = k % 2 ? -1 : 1;
        for (size_t j = 0; j < side; j++) {
            size_t opposite = 2 * side - 1 - j;
            float forward = (float)(analysis[k][j] * length),
                  back = (float)(synthesis[k][j] / length);
            tiling->analysis[k][j] = forward;
            tiling->analysis[k][opposite] = sign * forward;
            tiling->synthesis[0][k][j] = tiling->synthesis[1][k][opposite] = back;
            tiling->synthesis[0][k][opposite] = tiling->synthesis[1][k][j] = sign * back;
        }
    }
}

void patch_tiling_init(patch_tiling *tiling, size_t width, size_t height, size_t side)
{
    tiling->side = side;
    tiling->columns = divide_up(width, side);
    tiling->rows = divide_up(height, side);
    tiling->lanes = round_up(tiling->columns, SIMD_MAX_LANES);
    tiling->cell_lanes = round_up(tiling->columns + 1, SIMD_MAX_LANES);
    tiling->stride = padded_stride(tiling->cell_lanes + 1);
    tiling->pixel_stride = padded_stride(tiling->cell_lanes * side + SIMD_MAX_LANES);
    tiling->diagonals = 2 * side - 1;
    uint16_t layer = 0;
    for (size_t diagonal = 0; diagonal < tiling->diagonals; diagonal++) {
        tiling->first_layer[diagonal] = layer;
        for (size_t down = 0; down < side; down++)
            if (diagonal - down < side) {
                tiling->frequencies[layer] = (frequency){(uint8_t)(diagonal - down), (uint8_t)down};
                tiling->layer_at[down][diagonal - down] = layer++;
            }
    }
    tiling->first_layer[tiling->diagonals] = layer;
    set_functions(tiling);
}
