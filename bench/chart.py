"""A line chart of rate against size, as SVG."""

import math

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 640, 340, 50, 520, 40, 300
COLOURS = ["#c2410c", "#475569"]


def text(x, y, words, anchor="middle", colour="#333"):
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{words}</text>'


def rate_chart(title, series):
    """`series` maps each name to its {size: rate}. Sizes are on a logarithmic axis."""
    sizes = sorted({size for rates in series.values() for size in rates})
    highest = max(rate for rates in series.values() for rate in rates.values())
    step = next(step for step in (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, math.inf) if highest / step <= 7)
    ticks = [i * step for i in range(math.ceil(highest / step) + 1)]

    def x(size):
        return LEFT + (RIGHT - LEFT) * math.log(size / sizes[0]) / math.log(sizes[-1] / sizes[0])

    def y(rate):
        return BOTTOM - (BOTTOM - TOP) * rate / ticks[-1]

    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" font-family="sans-serif" font-size="13">',
             f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>', text(LEFT, 22, title, "start")]
    for tick in ticks:
        parts += [f'<path d="M{LEFT} {y(tick):.0f}H{RIGHT}" stroke="#ddd"/>', text(LEFT - 8, y(tick) + 4, f"{tick:g}", "end")]
    parts += [text(x(size), BOTTOM + 22, size) for size in sizes if size.bit_count() == 1]
    for (name, rates), colour in zip(series.items(), COLOURS):
        points = [(x(size), y(rate)) for size, rate in sorted(rates.items())]
        line = " ".join(f"{across:.0f},{down:.0f}" for across, down in points)
        parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts += [f'<circle cx="{across:.0f}" cy="{down:.0f}" r="3" fill="{colour}"/>' for across, down in points]
        parts.append(text(RIGHT + 10, points[-1][1] + 4, name, "start", colour))
    return "\n".join(parts + ["</svg>\n"])
