"""Runs models and kernels, and measures start-up and memory: the tables of docs/performance.md."""

import footprint
import kernel_times
import models
from chart import chart
from report import parse_options, publish
from tables import conclude, fill_in


def main() -> None:
    options = parse_options("all", __doc__)
    kernels = kernel_times.compare(options)
    model_times = models.compare(options)
    publish("Start-up and memory", footprint.rows(options), options)
    if options.page:
        picture = options.page.with_name(f"{options.page.stem}-{options.device}.svg")
        picture.write_text(chart([model_times.timings, kernels.timings]), "utf-8")
        title = f"Gains on {options.device}"
        fill_in(options.page, title, f"![{title}, with a dot for each case]({picture.name})\n")
    conclude([model_times, kernels])


if __name__ == "__main__":
    main()
