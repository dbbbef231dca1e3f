/* Compresses and restores each picture of `gen photos`, as a baseline and as a progressive JPEG. Prints one checksum. */
#include <stdio.h>
#include <stdlib.h>

#include "jpeglib.h"

enum { SIDE = 512 };
static JSAMPLE photo[SIDE][SIDE * 3];

static unsigned long compress(unsigned char **file, int quality, int progressive) {
  struct jpeg_error_mgr errors;
  struct jpeg_compress_struct encoder = {.err = jpeg_std_error(&errors)};
  unsigned long size = 0;
  jpeg_create_compress(&encoder);
  jpeg_mem_dest(&encoder, file, &size);
  encoder.image_width = encoder.image_height = SIDE;
  encoder.input_components = 3;
  encoder.in_color_space = JCS_RGB;
  jpeg_set_defaults(&encoder);
  jpeg_set_quality(&encoder, quality, TRUE);
  if (progressive)
    jpeg_simple_progression(&encoder);
  jpeg_start_compress(&encoder, TRUE);
  for (int y = 0; y < SIDE; y++)
    jpeg_write_scanlines(&encoder, &(JSAMPROW){photo[y]}, 1);
  jpeg_finish_compress(&encoder);
  jpeg_destroy_compress(&encoder);
  return size;
}

static unsigned restore(unsigned sum, const unsigned char *file, unsigned long size) {
  struct jpeg_error_mgr errors;
  struct jpeg_decompress_struct decoder = {.err = jpeg_std_error(&errors)};
  JSAMPLE row[SIDE * 3];
  jpeg_create_decompress(&decoder);
  jpeg_mem_src(&decoder, file, size);
  jpeg_read_header(&decoder, TRUE);
  jpeg_start_decompress(&decoder);
  for (int y = 0; y < SIDE; y++) {
    jpeg_read_scanlines(&decoder, &(JSAMPROW){row}, 1);
    for (int x = y % 16; x < SIDE * 3; x += 16)
      sum = sum * 31 + row[x];
  }
  jpeg_finish_decompress(&decoder);
  jpeg_destroy_decompress(&decoder);
  return sum;
}

int main(void) {
  unsigned sum = 0;
  while (fread(photo, sizeof photo, 1, stdin))
    for (int progressive = 0; progressive < 2; progressive++) {
      unsigned char *file = NULL;
      unsigned long size = compress(&file, progressive ? 75 : 90, progressive);
      sum = restore(sum + size, file, size);
      free(file);
    }
  printf("%08x\n", sum);
  return 0;
}
