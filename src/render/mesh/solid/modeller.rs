//! Keeps each solid's model up with its knobs.

use super::model::Model;
use super::workers::Workers;
use crate::ops::picture::Shaping;
use crate::plan::passes::PassName;
use crate::plan::solid::Order;
use crate::render::Gpu;

/// Up to this many vertices, cutting and closing fit within a frame.
const QUICK_MODEL: usize = 3000;

pub type Modeller = Workers<PassName, (Order, Shaping), Model>;

impl Modeller {
    /// The newest model, and why it is not the one that is asked for, if that failed.
    pub fn model(
        &mut self,
        gpu: &Gpu,
        name: &PassName,
        order: Order,
        shaping: Shaping,
    ) -> (Option<Model>, Option<String>) {
        let entry = self.entry(name);
        let meshed = entry.made.clone().filter(|model| model.is_of(&order));
        if meshed.as_ref().is_some_and(|model| model.fits(&shaping)) {
            return (meshed, None);
        }
        // Once a picture cannot be meshed, only a knob that changes how it is closed may help.
        let closing = |shaping: &Shaping| (shaping.form, shaping.thickness == 0.0, shaping.is_one_sided);
        let is_same = |(asked, with): &(Order, Shaping)| {
            *asked == order && if meshed.is_none() { closing(with) == closing(&shaping) } else { *with == shaping }
        };
        if entry.failure.is_none() || !entry.asked.as_ref().is_some_and(is_same) {
            let is_quick = meshed.as_ref().is_some_and(|model| model.meshed.base.spots.len() <= QUICK_MODEL);
            let gpu = gpu.clone();
            self.ask(name, (order.clone(), shaping), is_quick, move || Model::new(&gpu, meshed, order, &shaping));
        }
        let entry = self.entry(name);
        (entry.made.clone(), entry.failure.clone())
    }
}
