// A batch is a run of pixels, each with a run of samples.
//import core/warp

@group(1) @binding(0) var<uniform> batch: LaunchParameters;

// Pixels are numbered down strips of 8 rows, so that neighbours in a batch are near in the image.
// The result is relative to the film.
fn pixel_of(number: u32) -> vec2u {
    let top = number / (batch.film_width * 8u) * 8u;
    let within = number - top * batch.film_width;
    let rows = min(batch.film_height - top, 8u);
    return vec2u(within / rows, top + within % rows);
}

// Filters are importance-sampled (Ernst et al. 2006), so that every sample weighs the same and
// belongs to one pixel. The result is relative to the pixel's centre.
fn filter_offset(u: vec2f) -> vec2f {
    let signed = 2.0 * u - 1.0;
    switch batch.pixel_filter {
        case FILTER_TENT: {
            return sign(signed) * (1.0 - sqrt(1.0 - abs(signed)));
        }
        case FILTER_GAUSSIAN: {
            // A deviation of 0.4 pixels, cut off at three deviations.
            let p = in_disc(u);
            let radius_squared = max(dot(p, p), 1e-12);
            return p * (0.4 * sqrt(-2.0 * log(1.0 - radius_squared * 0.9889) / radius_squared));
        }
        default: {
            return 0.5 * signed;
        }
    }
}
