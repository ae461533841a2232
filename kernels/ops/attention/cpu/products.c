#include "kernels/ops/attention/cpu/products.h"

enum { MOST_ROWS = 6 };

OWK_INLINE void multiply_tile(const owk_block_product *p, int64_t row, int64_t vector, bool adds,
                              const int rows, const int vectors) {
    const char *left = owk_entry(p->left, row, 0), *right = p->right.data + vector * VEC_BYTES;
    vec_real sums[MOST_ROWS][PANEL_VECTORS];
#pragma GCC unroll 24
    for (int i = 0; i < rows * vectors; i++)
        sums[i / vectors][i % vectors] = (vec_real){0};
    for (int64_t k = 0; k < p->depth; k++) {
        vec_real factors[PANEL_VECTORS];
#pragma GCC unroll 4
        for (int64_t v = 0; v < vectors; v++)
            factors[v] = (vec_real)vec_load_bytes(right + k * p->right.row_stride + v * VEC_BYTES);
#pragma GCC unroll 6
        for (int r = 0; r < rows; r++) {
            owk_value entry;
            memcpy(&entry, left + (r * p->left.row_stride + k * p->left.column_stride),
                   sizeof entry);
#pragma GCC unroll 4
            for (int v = 0; v < vectors; v++)
                sums[r][v] = vec_fma(entry, factors[v], sums[r][v]);
        }
    }
    const owk_plane result = owk_submatrix(p->result, row, vector * VEC_REALS);
#pragma GCC unroll 24
    for (int i = 0; i < rows * vectors; i++) {
        vec_real *to = (vec_real *)owk_entry(result, i / vectors, 0) + i % vectors;
        *to = adds ? *to + sums[i / vectors][i % vectors] : sums[i / vectors][i % vectors];
    }
}

OWK_INLINE void multiply_panel(const owk_block_product *p, int64_t vector, bool adds,
                               const int vectors) {
    int64_t row = 0;
    for (; row + MOST_ROWS <= p->rows; row += MOST_ROWS)
        multiply_tile(p, row, vector, adds, MOST_ROWS, vectors);
    for (; row + 4 <= p->rows; row += 4)
        multiply_tile(p, row, vector, adds, 4, vectors);
    for (; row + 2 <= p->rows; row += 2)
        multiply_tile(p, row, vector, adds, 2, vectors);
    if (row < p->rows)
        multiply_tile(p, row, vector, adds, 1, vectors);
}

void owk_multiply_tiles(const owk_block_product *product, bool adds) {
    const owk_block_product p = *product; /* which no store to the result can change */
    int64_t vector = 0;
    for (; vector + PANEL_VECTORS <= p.vectors; vector += PANEL_VECTORS)
        multiply_panel(&p, vector, adds, PANEL_VECTORS);
    if (PANEL_VECTORS > 2 && vector + 2 <= p.vectors) {
        multiply_panel(&p, vector, adds, 2);
        vector += 2;
    }
    if (vector < p.vectors)
        multiply_panel(&p, vector, adds, 1);
}
