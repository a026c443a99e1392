"""Made-up web pages, and a model whose answer on them is known."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from skimage import data

WIDTH, HEIGHT = 1280, 720


def screen(button=(500, 300, 200, 60), shade=255, seed=0):
    """A dark screen with a few dim blocks, and a bright labelled button at left, top, width and height."""
    image = Image.new("RGB", (WIDTH, HEIGHT), (20, 20, 20))
    draw, random = ImageDraw.Draw(image), np.random.default_rng(seed)
    for x, y in random.integers(0, (WIDTH - 200, HEIGHT - 100), (5, 2)).tolist():
        draw.ellipse((x, y, x + 150, y + 70), fill=(70, 70, 70))
    if button:
        left, top, width, height = button
        draw.rectangle((left, top, left + width - 1, top + height - 1), fill=(shade,) * 3)
        draw.text((left + width / 2, top + height / 2), "Buy now", "black", anchor="mm", font_size=height / 2)
    return np.asarray(image)


def page(path, *screens):
    Image.fromarray(np.vstack(screens)).save(path, compress_level=1)
    return path


def brightness(image):
    """A density that follows brightness on a fixed grid, so that it sees less of a larger image, as networks do."""
    grey = np.asarray(Image.fromarray(image).convert("L").resize((64, 36), Image.Resampling.BOX), np.float32)
    density = np.asarray(Image.fromarray(np.exp(3 * grey / 255)).resize(image.shape[1::-1], Image.Resampling.NEAREST))
    return np.log(density / density.sum(dtype=float))


def shop():
    """A page that looks like a real one."""
    image = Image.new("RGB", (1280, 720), "white")
    pen = ImageDraw.Draw(image)
    pen.rectangle((0, 0, 1280, 70), "#203050")
    pen.text((40, 16), "Harbour Books", "white", ImageFont.load_default(34))
    pen.text((640, 26), "Home      Fiction      Science      Offers      Contact", "white", ImageFont.load_default(20))
    pen.text((40, 110), "New books for the long evenings", "black", ImageFont.load_default(44))
    for top in range(200, 520, 28):
        line = "Our shelves are full again, and every order is sent on the same day."
        pen.text((40, top), line, "#404040", ImageFont.load_default(18))
    pen.rounded_rectangle((40, 560, 240, 615), 8, "#d04020")
    pen.text((82, 574), "Order now", "white", ImageFont.load_default(24))
    image.paste(Image.fromarray(data.coffee()).resize((450, 300)), (780, 200))
    return image
