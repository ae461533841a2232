/* The values of grid_sampler_2d's two modes, as PyTorch numbers them. */
#pragma once

typedef enum owk_grid_interpolation {
    OWK_GRID_BILINEAR,
    OWK_GRID_NEAREST,
    OWK_GRID_BICUBIC,
} owk_grid_interpolation;

typedef enum owk_grid_padding {
    OWK_GRID_ZEROS,
    OWK_GRID_BORDER,
    OWK_GRID_REFLECTION,
} owk_grid_padding;
