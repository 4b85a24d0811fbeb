/* oxpp.h's Fourier transforms, matrix products and polar coordinates, each once on an image whose result is known. */
#include "images.h"

#define F32 OXPP_ELEMENT_F32
#define COMPLEX OXPP_ELEMENT_COMPLEX_F32
#define C1 OXPP_CHANNELS_C1

static void transforms(void) {
    OxppImage *samples = image(F32, C1, 2, 2, (Npp32f[]){1, 2, 4, 8}), *spectrum = image(COMPLEX, C1, 2, 2, NULL);
    OxppImage *back = image(F32, C1, 2, 2, NULL);
    Npp32f got[8];
    CHECK(oxppDft(samples, spectrum, NULL, NULL) == NPP_SUCCESS);
    download(spectrum, got);
    CHECK(got[0] == 15 && got[2] == -5 && got[4] == -9 && got[6] == 3 && got[7] == 0);
    CHECK(oxppDft(spectrum, back, NULL, NULL) == NPP_BAD_ARGUMENT_ERROR);
    OxppDftSettings settings = oxppDftDefaults();
    settings.inverse = 1;
    settings.scale = 0.25f;
    CHECK(oxppDft(spectrum, back, &settings, NULL) == NPP_SUCCESS && holds(back, (Npp32f[]){1, 2, 4, 8}));
    CHECK(oxppDft(samples, back, NULL, NULL) == NPP_DATA_TYPE_ERROR);
}

static void products(void) {
    OxppImage *z = image(COMPLEX, C1, 1, 1, (Npp32f[]){3, 4});
    CHECK(oxppMulSpectra(z, z, z, NULL, NULL) == NPP_SUCCESS && holds(z, (Npp32f[]){-7, 24}));
    OxppImage *a = image(F32, C1, 2, 2, (Npp32f[]){1, 2, 3, 4}), *b = image(F32, C1, 1, 2, (Npp32f[]){10, 100});
    CHECK(oxppGemm(a, b, b, b, NULL, NULL) == NPP_SUCCESS && holds(b, (Npp32f[]){220, 530}));
    CHECK(oxppGemm(b, a, NULL, b, NULL, NULL) == NPP_SIZE_ERROR);
}

static void coordinates(void) {
    OxppImage *z = image(COMPLEX, C1, 2, 1, (Npp32f[]){2, 0, 0, -3});
    OxppImage *lengths = image(F32, C1, 2, 1, NULL), *angles = image(F32, C1, 2, 1, NULL);
    OxppCartToPolarSettings to_polar = oxppCartToPolarDefaults();
    OxppPolarToCartSettings from_polar = oxppPolarToCartDefaults();
    to_polar.degrees = from_polar.degrees = 1;
    CHECK(oxppCartToPolar(z, NULL, lengths, angles, &to_polar, NULL) == NPP_SUCCESS);
    CHECK(holds(lengths, (Npp32f[]){2, 3}) && holds(angles, (Npp32f[]){0, -90}));
    CHECK(oxppCartToPolar(z, NULL, NULL, NULL, NULL, NULL) == NPP_BAD_ARGUMENT_ERROR);
    CHECK(oxppPolarToCart(NULL, angles, z, NULL, &from_polar, NULL) == NPP_SUCCESS && holds(z, (Npp32f[]){1, 0, 0, -1}));
}

int main(void) {
    transforms();
    products();
    coordinates();
    return 0;
}
