/* Reduces each picture of `gen photos` to 256 colours, writes them as the frames of one GIF, and reads it. Prints one checksum. */
#include "getarg.h"
#include "gif_lib.h"
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 512, PIXELS = SIDE * SIDE };

static void must(int succeeded) {
  if (!succeeded)
    abort();
}

static void addFrame(GifFileType *gif, GifByteType photo[][3]) {
  static GifByteType red[PIXELS], green[PIXELS], blue[PIXELS], indexes[PIXELS];
  for (int i = 0; i < PIXELS; i++) {
    red[i] = photo[i][0];
    green[i] = photo[i][1];
    blue[i] = photo[i][2];
  }
  int colours = 256;
  ColorMapObject *palette = GifMakeMapObject(colours, NULL);
  must(GifQuantizeBuffer(SIDE, SIDE, &colours, red, green, blue, indexes, palette->Colors));
  must(EGifPutImageDesc(gif, 0, 0, SIDE, SIDE, false, palette));
  for (int y = 0; y < SIDE; y++)
    must(EGifPutLine(gif, indexes + y * SIDE, SIDE));
  GifFreeMapObject(palette);
}

int main(void) {
  static GifByteType photo[PIXELS][3];
  GifFileType *gif = EGifOpenFileName("bench.gif", false, NULL);
  must(gif && EGifPutScreenDesc(gif, SIDE, SIDE, 8, 0, NULL));
  while (fread(photo, sizeof photo, 1, stdin))
    addFrame(gif, photo);
  must(EGifCloseFile(gif, NULL));

  gif = DGifOpenFileName("bench.gif", NULL);
  must(gif && DGifSlurp(gif));
  unsigned sum = 0;
  for (int i = 0; i < gif->ImageCount; i++) {
    const SavedImage *frame = &gif->SavedImages[i];
    for (int pixel = 0; pixel < PIXELS; pixel += 17)
      sum = sum * 31 + frame->ImageDesc.ColorMap->Colors[frame->RasterBits[pixel]].Green;
  }
  must(DGifCloseFile(gif, NULL));
  printf("%08x\n", sum);
  return 0;
}
