//! Whether an SSH connection is keeping up.
//!
//! sshd takes megabytes from the terminal at once, so writes never block, and frames would queue
//! for many seconds. Asking the terminal is unsafe, since a late answer arrives as typed keys. But
//! Linux lists how much each TCP connection has yet to deliver.

/// Bytes that may be on their way. At 1 Mbit/s they take a fifth of a second.
const IN_FLIGHT: usize = 24_000;

pub struct Link {
    /// The server's and the client's port, as the kernel's table writes them.
    ports: Option<(String, String)>,
    /// The backlog when last looked up, and all that was sent since.
    backlog: usize,
}

impl Link {
    pub fn find() -> Self {
        Self { ports: std::env::var("SSH_CONNECTION").ok().and_then(|text| ports(&text)), backlog: 0 }
    }

    pub fn sent(&mut self, bytes: usize) {
        self.backlog += bytes;
    }

    pub fn has_room(&mut self) -> bool {
        if self.backlog > IN_FLIGHT {
            let tables = ["/proc/net/tcp", "/proc/net/tcp6"].into_iter().flat_map(std::fs::read_to_string);
            let found = self
                .ports
                .as_ref()
                .and_then(|ports| tables.into_iter().find_map(|table| backlog(&table, ports)));
            // Inside an old tmux session, the variable names a connection that has ended.
            self.ports = self.ports.take().filter(|_| found.is_some());
            self.backlog = found.unwrap_or(0);
        }
        self.backlog <= IN_FLIGHT
    }
}

/// From `CLIENT_ADDRESS CLIENT_PORT SERVER_ADDRESS SERVER_PORT`.
fn ports(connection: &str) -> Option<(String, String)> {
    let port = |field| Some(format!(":{:04X}", connection.split(' ').nth(field)?.parse::<u16>().ok()?));
    port(3).zip(port(1))
}

fn backlog(table: &str, (server, client): &(String, String)) -> Option<usize> {
    const ESTABLISHED: &str = "01";
    table.lines().find_map(|line| match line.split_whitespace().take(5).collect::<Vec<_>>()[..] {
        [_, local, remote, ESTABLISHED, queues] if local.ends_with(server) && remote.ends_with(client) => {
            usize::from_str_radix(queues.split(':').next()?, 16).ok()
        }
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_backlog_is_the_send_queue_of_the_servers_end() {
        let table = "  sl  local_address rem_address   st tx_queue rx_queue\n\
            0: 0100007F:C350 0100007F:0016 01 00000000:00000010 00:00000000\n\
            1: 0100007F:0016 0100007F:C350 01 00001000:00000000 00:00000000\n";
        assert_eq!(backlog(table, &ports("127.0.0.1 50000 127.0.0.1 22").unwrap()), Some(4096));
        assert_eq!(backlog(table, &ports("127.0.0.1 50001 127.0.0.1 22").unwrap()), None);
    }
}
