package dev.ferrogpu.jupyter;

import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.imageio.ImageIO;

/** Reads the pictures back from a cell's output. */
final class Pictures {
  private Pictures() {}

  static List<BufferedImage> in(String html) throws IOException {
    List<BufferedImage> pictures = new ArrayList<>();
    for (Matcher found = Pattern.compile("base64,([^\"]+)").matcher(html); found.find(); ) {
      pictures.add(
          ImageIO.read(new ByteArrayInputStream(Base64.getDecoder().decode(found.group(1)))));
    }
    return pictures;
  }

  static int[] pixels(BufferedImage picture) {
    return picture.getRGB(
        0, 0, picture.getWidth(), picture.getHeight(), null, 0, picture.getWidth());
  }
}
