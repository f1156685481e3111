//! Chooses how many pixels to draw, so that frames are on time. It steps down quickly and up slowly, and
//! ever more slowly if stepping up keeps failing, so that the picture does not pump.

use glam::UVec2;

/// Each step down draws this share of the pixels.
const STEP: f32 = 0.7;
/// Shares of the time that a frame has: beyond the first it steps down, to reach the second.
const STRAINED: f32 = 0.9;
const AIM: f32 = 0.75;
/// A verdict is on the median of at least so many frames and seconds, which a compile or a hitch cannot sway.
const FEWEST_FRAMES: usize = 3;
const PERIOD: f64 = 0.4;
/// The seconds of ease before a step up, at first and at most.
const PATIENCE: f64 = 3.0;
const MOST_PATIENCE: f64 = 120.0;
/// Frames that take this many seconds are worth any blur.
const CRAWL: f32 = 0.25;

pub struct Governor {
    /// The shorter side is not drawn with fewer pixels than this, unless frames crawl.
    least_side: u32,
    steps: i32,
    times: Vec<f32>,
    judged_at: f64,
    easy_since: f64,
    patience: f64,
    raised_at: f64,
    /// The steps and the time before the last step down, until that has been judged.
    before: Option<(i32, f32)>,
    /// Frames take about this long whatever their size, as those of a huge mesh do.
    futile: Option<f32>,
}

impl Governor {
    pub fn new(least_side: u32) -> Self {
        Self {
            least_side,
            steps: 0,
            times: Vec::new(),
            judged_at: 0.0,
            easy_since: 0.0,
            patience: PATIENCE,
            raised_at: f64::MIN,
            before: None,
            futile: None,
        }
    }

    /// The share of each side that is drawn.
    pub fn scale(&self) -> f32 {
        STEP.powi(self.steps).sqrt()
    }

    /// Another scene may be lighter, whatever was learned about the last.
    pub fn change_scene(&mut self) {
        (self.patience, self.before, self.futile) = (PATIENCE, None, None);
    }

    /// Takes the seconds that a frame took to draw, of the `budget` that it had, in a window of this size.
    pub fn report(&mut self, seconds: f32, budget: f32, size: UVec2, now: f64) {
        self.times.push(seconds);
        if self.times.len() < FEWEST_FRAMES || now < self.judged_at + PERIOD {
            return;
        }
        self.times.sort_by(f32::total_cmp);
        let (usual, slow) = (self.times[self.times.len() / 2], self.times[self.times.len() * 3 / 4]);
        self.times.clear();
        self.judged_at = now;
        self.futile.take_if(|then| (usual / *then - 1.0).abs() > 0.3);
        let steps_for = |share: f32| share.log(STEP).max(0.0);
        let floor = steps_for((self.least_side as f32 / size.min_element() as f32).powi(2)) as i32;
        let before = self.before.take();

        if usual > STRAINED * budget {
            let is_crawling = usual > CRAWL && floor > 0;
            let wanted = self.steps + steps_for(AIM * budget / usual).ceil() as i32;
            let wanted = wanted.min(if is_crawling { floor + 4 } else { floor.max(self.steps) });
            match before {
                Some((steps, then)) if (usual / then - 1.0).abs() < 0.08 => {
                    (self.steps, self.futile) = (steps, Some(usual))
                }
                _ if self.futile.is_none() && wanted > self.steps => {
                    if now < self.raised_at + MOST_PATIENCE {
                        self.patience = (4.0 * self.patience).min(MOST_PATIENCE);
                    }
                    (self.before, self.steps, self.raised_at) = (Some((self.steps, usual)), wanted, f64::MIN);
                }
                _ => {}
            }
        }
        let room = if self.steps > floor { CRAWL } else { budget } * AIM;
        if self.steps == 0 || slow / STEP > room {
            self.easy_since = now;
        } else if now > self.easy_since + self.patience {
            let least = if self.steps > floor { floor } else { 0 };
            self.steps = (self.steps - steps_for(slow / room).min(64.0) as i32).max(least);
            (self.easy_since, self.raised_at) = (now, now);
        }
    }
}
