//! Whether an SSH connection is keeping up.
//!
//! sshd takes megabytes from the terminal at once, so writes never block, and frames would queue
//! for many seconds. Asking the terminal is unsafe, since a late answer arrives as typed keys. But
//! Linux lists how much each TCP connection has yet to deliver.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::time::{Duration, Instant};

/// Bytes that may be on their way. At 1 Mbit/s they take an eighth of a second.
const IN_FLIGHT: usize = 16_000;
/// A key shows that the user's link is alive. A queue that outlasts it by this much is not ours: it
/// belongs to a copy that shares the connection, or to a lost one from which tmux was started.
const FOREIGN: Duration = Duration::from_secs(1);

/// The server's and the client's port, as the kernel's table writes them.
type Ports = (String, String);

#[derive(Default)]
pub struct Link {
    ports: Option<Ports>,
    /// The backlog when last looked up, and all that was sent since.
    backlog: usize,
    /// The part of the backlog that is not ours.
    foreign: usize,
    /// The first key since there was last room.
    key_at: Option<Instant>,
}

impl Link {
    pub fn find() -> Self {
        Self { ports: std::env::var("SSH_CONNECTION").ok().and_then(|text| ports(&text)), ..Self::default() }
    }

    pub fn sent(&mut self, bytes: usize) {
        self.backlog += bytes;
    }

    pub fn key_arrived(&mut self, now: Instant) {
        self.key_at.get_or_insert(now);
    }

    pub fn has_room(&mut self, now: Instant) -> bool {
        self.has_room_given(now, |ports| {
            let tables = ["/proc/net/tcp", "/proc/net/tcp6"].into_iter().flat_map(File::open);
            tables.into_iter().find_map(|table| backlog(BufReader::new(table), ports))
        })
    }

    fn has_room_given(&mut self, now: Instant, look_up: impl FnOnce(&Ports) -> Option<usize>) -> bool {
        if self.backlog > self.foreign + IN_FLIGHT {
            let found = self.ports.as_ref().and_then(look_up);
            // Inside an old tmux session, the variable names a connection that has ended.
            self.ports = self.ports.take().filter(|_| found.is_some());
            self.backlog = found.unwrap_or(0);
            let overdue = self.key_at.is_some_and(|key| now > key + FOREIGN);
            self.foreign = if overdue { self.backlog } else { self.foreign.min(self.backlog) };
        }
        let room = self.backlog <= self.foreign + IN_FLIGHT;
        self.key_at.take_if(|_| room);
        room
    }
}

/// From `CLIENT_ADDRESS CLIENT_PORT SERVER_ADDRESS SERVER_PORT`.
fn ports(connection: &str) -> Option<Ports> {
    let port = |field| Some(format!(":{:04X}", connection.split(' ').nth(field)?.parse::<u16>().ok()?));
    port(3).zip(port(1))
}

fn backlog(table: impl BufRead, (server, client): &Ports) -> Option<usize> {
    const ESTABLISHED: &str = "01";
    let queued = |line: String| match line.split_whitespace().take(5).collect::<Vec<_>>()[..] {
        [_, local, remote, ESTABLISHED, queues] if local.ends_with(server) && remote.ends_with(client) => {
            usize::from_str_radix(queues.split(':').next()?, 16).ok()
        }
        _ => None,
    };
    table.lines().map_while(Result::ok).find_map(queued)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_backlog_is_the_send_queue_of_the_servers_end() {
        let table = "  sl  local_address rem_address   st tx_queue rx_queue\n\
            0: 0100007F:C350 0100007F:0016 01 00000000:00000010 00:00000000\n\
            1: 0100007F:0016 0100007F:C350 01 00001000:00000000 00:00000000\n";
        assert_eq!(backlog(table.as_bytes(), &ports("127.0.0.1 50000 127.0.0.1 22").unwrap()), Some(4096));
        assert_eq!(backlog(table.as_bytes(), &ports("127.0.0.1 50001 127.0.0.1 22").unwrap()), None);
    }

    #[test]
    fn a_stuck_queue_holds_frames_back_until_a_key_shows_that_it_is_not_ours() {
        let mut link = Link { ports: ports("127.0.0.1 50000 127.0.0.1 22"), ..Link::default() };
        let (start, stuck) = (Instant::now(), |_: &Ports| Some(10 * IN_FLIGHT));
        link.sent(2 * IN_FLIGHT);
        assert!(!link.has_room_given(start + 60 * FOREIGN, stuck));
        link.key_arrived(start + 60 * FOREIGN);
        assert!(!link.has_room_given(start + 60 * FOREIGN, stuck));
        assert!(link.has_room_given(start + 62 * FOREIGN, stuck));
        link.sent(2 * IN_FLIGHT);
        assert!(link.has_room_given(start + 62 * FOREIGN, stuck));

        link.sent(2 * IN_FLIGHT);
        assert!(link.has_room_given(start + 63 * FOREIGN, |_| Some(0)));
        link.sent(2 * IN_FLIGHT);
        assert!(!link.has_room_given(start + 63 * FOREIGN, stuck));
    }
}
