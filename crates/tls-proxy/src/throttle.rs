use std::fmt::Arguments;
use std::io::Write;
use std::sync::Mutex;
use std::time::{Duration, Instant};

const WARNING_INTERVAL: Duration = Duration::from_secs(5);

/// When something last happened, if it has.
#[derive(Default)]
pub struct LastTime(Mutex<Option<Instant>>);

/// Writes few enough lines that an outage cannot flood the log. The metrics count every failure.
#[derive(Default)]
pub struct ThrottledLog(LastTime);

impl LastTime {
    pub fn set_now(&self) {
        *self.0.lock().expect("no holder panics") = Some(Instant::now());
    }

    pub fn is_within(&self, period: Duration) -> bool {
        self.0.lock().expect("no holder panics").is_some_and(|then| then.elapsed() < period)
    }
}

impl ThrottledLog {
    pub fn warn(&self, message: Arguments<'_>) {
        if !self.0.is_within(WARNING_INTERVAL) {
            self.0.set_now();
            // Unlike `eprintln!`, this cannot end the calling task when the reader of the log has gone.
            let _ = writeln!(std::io::stderr(), "geokey-tls: {message}");
        }
    }
}
