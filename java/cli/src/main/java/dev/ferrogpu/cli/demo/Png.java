package dev.ferrogpu.cli.demo;

import java.awt.image.BufferedImage;
import java.awt.image.IndexColorModel;
import java.awt.image.Raster;
import java.awt.image.WritableRaster;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import javax.imageio.IIOException;
import javax.imageio.ImageIO;
import javax.imageio.ImageReader;
import javax.imageio.stream.ImageInputStream;
import javax.imageio.stream.ImageOutputStream;
import javax.imageio.stream.MemoryCacheImageInputStream;
import javax.imageio.stream.MemoryCacheImageOutputStream;
import org.w3c.dom.Element;

/** Reads any PNG, and writes 8-bit RGBA. The message of each failure is one line. */
final class Png {
  static final int MAX_SIDE = 16384;

  private Png() {}

  static Picture read(Path file) throws IOException {
    ImageReader reader = ImageIO.getImageReadersByFormatName("png").next();
    try (InputStream bytes = new BufferedInputStream(Files.newInputStream(file));
        ImageInputStream in = new MemoryCacheImageInputStream(bytes)) {
      if (Files.isDirectory(file) || !startsAsPng(reader, in)) {
        throw new IOException("not a PNG file");
      }
      reader.setInput(in, true, true);
      int width = reader.getWidth(0);
      int height = reader.getHeight(0);
      if (Math.max(width, height) > MAX_SIDE) {
        throw new IOException(
            "it is %d x %d, and the limit is %d a side".formatted(width, height, MAX_SIDE));
      }
      return toPicture(reader.read(0), transparentGrey(reader));
    } catch (IOException e) {
      throw new IOException("can't read " + file + ": " + reason(e), e);
    } finally {
      reader.dispose();
    }
  }

  static void write(Picture picture, Path file) throws IOException {
    BufferedImage image =
        new BufferedImage(picture.width, picture.height, BufferedImage.TYPE_4BYTE_ABGR);
    WritableRaster raster = image.getRaster();
    int[] row = new int[picture.width * Picture.CHANNELS];
    for (int y = 0; y < picture.height; y++) {
      for (int i = 0; i < row.length; i++) {
        double value = picture.plain(i / Picture.CHANNELS, y, i % Picture.CHANNELS);
        row[i] = (int) Math.round(value * 255);
      }
      raster.setPixels(0, y, picture.width, 1, row);
    }
    try {
      Path folder = file.getParent();
      if (folder != null && !Files.isDirectory(folder)) {
        Files.createDirectories(folder);
      }
      try (OutputStream bytes = new BufferedOutputStream(Files.newOutputStream(file));
          ImageOutputStream out = new MemoryCacheImageOutputStream(bytes)) {
        ImageIO.write(image, "png", out);
      }
    } catch (IOException e) {
      throw new IOException("can't write " + file + ": " + reason(e), e);
    }
  }

  private static boolean startsAsPng(ImageReader reader, ImageInputStream in) throws IOException {
    try {
      return reader.getOriginatingProvider().canDecodeInput(in);
    } catch (EOFException e) {
      return false;
    }
  }

  /** From 0 to 1, or -1 if there is none. The JDK's reader misses it in files of under 8 bits. */
  private static double transparentGrey(ImageReader reader) throws IOException {
    Element file = (Element) reader.getImageMetadata(0).getAsTree("javax_imageio_png_1.0");
    Element header = (Element) file.getElementsByTagName("IHDR").item(0);
    Element key = (Element) file.getElementsByTagName("tRNS_Grayscale").item(0);
    int full = (1 << Integer.parseInt(header.getAttribute("bitDepth"))) - 1;
    return key == null ? -1 : Double.parseDouble(key.getAttribute("gray")) / full;
  }

  /** {@code getRGB} would take grey as linear light and brighten it, and would drop 8 bits. */
  private static Picture toPicture(BufferedImage image, double transparentGrey) {
    Picture picture = new Picture(image.getWidth(), image.getHeight());
    Raster raster = image.getRaster();
    int bands = raster.getNumBands();
    double full = (1 << raster.getSampleModel().getSampleSize(0)) - 1;
    int step = bands >= 3 ? 1 : 0;
    int[] row = new int[picture.width * bands];
    for (int y = 0; y < picture.height; y++) {
      raster.getPixels(0, y, picture.width, 1, row);
      for (int x = 0, at = 0; x < picture.width; x++, at += bands) {
        if (image.getColorModel() instanceof IndexColorModel palette) {
          int index = row[at];
          picture.set(
              x,
              y,
              palette.getRed(index) / 255.0,
              palette.getGreen(index) / 255.0,
              palette.getBlue(index) / 255.0,
              palette.getAlpha(index) / 255.0);
        } else {
          double alpha = bands % 2 == 0 ? row[at + bands - 1] / full : 1;
          alpha = row[at] / full == transparentGrey ? 0 : alpha;
          picture.set(
              x, y, row[at] / full, row[at + step] / full, row[at + 2 * step] / full, alpha);
        }
      }
    }
    return picture;
  }

  private static String reason(IOException e) {
    if (e.getCause() instanceof OutOfMemoryError error) {
      throw error;
    } else if (e instanceof NoSuchFileException) {
      return "no such file";
    } else if (e instanceof AccessDeniedException) {
      return "permission denied";
    } else if (e instanceof FileAlreadyExistsException existing) {
      return existing.getFile() + " is not a folder";
    } else if (e instanceof IIOException) {
      Throwable cause = e.getCause() == null ? e : e.getCause();
      return cause instanceof EOFException ? "it is cut short" : "" + cause.getMessage();
    }
    return "" + (e instanceof FileSystemException failed ? failed.getReason() : e.getMessage());
  }
}
