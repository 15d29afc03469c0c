//! Time limits: reading one from a flag, and keeping to one.

use std::cell::Cell;
use std::io::{IsTerminal, Write, stderr};
use std::time::{Duration, Instant};

use podfit_model::msg;
use podfit_words::Language;

/// As for kubectl, a bare number is seconds.
pub fn duration(text: &str) -> Result<Duration, &'static str> {
    let (number, unit) = text.strip_suffix('m').map_or((text.trim_end_matches('s'), 1.0), |minutes| (minutes, 60.0));
    let parsed = number.parse().ok().and_then(|count: f64| Duration::try_from_secs_f64(count * unit).ok());
    parsed.ok_or("use seconds or minutes, such as 30s or 2m")
}

/// Ends a search in time, and meanwhile shows a terminal how far it is.
pub struct Clock {
    started: Instant,
    limit: Duration,
    /// The second in which progress was last shown.
    shown: Cell<u64>,
    language: Language,
}

const CLEAR_LINE: &str = "\r\x1b[K";

impl Clock {
    pub fn start(limit: Duration, language: Language) -> Self {
        Self { started: Instant::now(), limit, shown: Cell::new(0), language }
    }

    /// Whether there is time left.
    pub fn tick(&self, states: usize) -> bool {
        let elapsed = self.started.elapsed();
        if self.shown.replace(elapsed.as_secs()) < elapsed.as_secs() && stderr().is_terminal() {
            let line =
                msg!("prove-progress", states = states, seconds = elapsed.as_secs(), limit = self.limit.as_secs());
            // Progress that cannot be shown is no reason to stop.
            let _ = write!(stderr(), "{CLEAR_LINE}{}", self.language.say(&line));
        }
        elapsed < self.limit
    }
}

impl Drop for Clock {
    fn drop(&mut self) {
        if self.shown.get() > 0 && stderr().is_terminal() {
            let _ = write!(stderr(), "{CLEAR_LINE}");
        }
    }
}
