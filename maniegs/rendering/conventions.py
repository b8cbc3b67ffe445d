"""The constants of gsplat 1.6, which every back end follows."""

NEAR_PLANE = 0.01  # Gaussians whose centre is nearer are not drawn
BLUR = 0.3  # variance in pixels², added to every splat
FRUSTUM_MARGIN = 0.15  # of the image, beyond which the projection's Jacobian stops changing
MIN_ALPHA = 1 / 255
MAX_ALPHA = 0.99
MIN_TRANSMITTANCE = 1e-4  # a pixel ends before the splat that would bring it this low
