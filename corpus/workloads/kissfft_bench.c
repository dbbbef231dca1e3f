/* Filters a signal twice, by FFT and by direct loops that vectorise, and prints how often they disagree. */
#include "kiss_fftr.h"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SAMPLES = 7680, TAPS = 96, BINS = SAMPLES / 2 + 1, ROUNDS = 4000 };

static void filter_directly(float *out, const float *signal, const float *taps, int count) {
  for (int i = 0; i < count; i++)
    out[i] = 0;
  for (int tap = 0; tap < TAPS; tap++)
    for (int i = tap; i < count; i++)
      out[i] += taps[tap] * signal[i - tap];
}

static void multiply(kiss_fft_cpx *bins, const kiss_fft_cpx *by, int count) {
  for (int i = 0; i < count; i++) {
    kiss_fft_cpx a = bins[i], b = by[i];
    bins[i] = (kiss_fft_cpx){(a.r * b.r - a.i * b.i) / SAMPLES, (a.r * b.i + a.i * b.r) / SAMPLES};
  }
}

int main(void) {
  kiss_fftr_cfg forward = kiss_fftr_alloc(SAMPLES, 0, NULL, NULL),
                back = kiss_fftr_alloc(SAMPLES, 1, NULL, NULL);
  float *signal = calloc(SAMPLES, sizeof *signal), *taps = calloc(SAMPLES, sizeof *taps);
  float *direct = calloc(SAMPLES, sizeof *direct), *transformed = calloc(SAMPLES, sizeof *transformed);
  kiss_fft_cpx *response = calloc(BINS, sizeof *response), *bins = calloc(BINS, sizeof *bins);
  for (int tap = 0; tap < TAPS; tap++)
    taps[tap] = 1.0f / (tap + 1);
  kiss_fftr(forward, taps, response);

  long compared = 0, disagreed = 0;
  for (unsigned round = 0; round < ROUNDS; round++) {
    for (unsigned i = 0; i < SAMPLES - TAPS; i++)
      signal[i] = (int)((i + round) * 2654435761u >> 24) / 256.0f;
    filter_directly(direct, signal, taps, SAMPLES);
    kiss_fftr(forward, signal, bins);
    multiply(bins, response, BINS);
    kiss_fftri(back, bins, transformed);
    for (int i = 0; i < SAMPLES; i++, compared++)
      disagreed += fabsf(direct[i] - transformed[i]) > 1e-3f;
  }
  printf("%ld of %ld\n", disagreed, compared);
  return 0;
}
