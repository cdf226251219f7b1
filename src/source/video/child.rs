//! Runs the user's ffmpeg so that it reads one local file and never outlives its work.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::Path;
use std::process::{Child, ChildStderr, ChildStdout, Command, Stdio};

use crate::error::{Error, Result};

/// Containers that hold their own frames. Playlists, which name other files and addresses, are not among them.
const CONTAINERS: &str = "mov,matroska,avi,asf,mpeg,mpegts,mpegvideo,ogg,mxf,yuv4mpegpipe,h264,hevc,m4v,cine";

/// The option that keeps frames from being repeated or dropped, from ffmpeg 5.1 on and before it.
pub const SYNC_OPTIONS: [&str; 2] = ["-fps_mode", "-vsync"];

/// A running ffmpeg, which is killed and reaped when this is dropped. If the whole program is
/// killed instead, ffmpeg's next write finds its pipe closed, and it stops.
pub struct Ffmpeg(Child);

impl Ffmpeg {
    /// Starts decoding to PAM pictures on the first pipe, with a log on the second.
    /// `sync_option` is one of [`SYNC_OPTIONS`].
    pub fn start(path: &Path, sync_option: &str) -> Result<(Self, ChildStdout, ChildStderr)> {
        // The prefix keeps a name such as `tcp:x.mp4` or `-y.mp4` a name.
        let mut input = OsString::from("file:");
        input.push(path);
        let mut command = Command::new("ffmpeg");
        command.args(["-nostdin", "-hide_banner", "-nostats", "-xerror", "-loglevel", "repeat+level+info"]);
        command.args(["-protocol_whitelist", "file", "-format_whitelist", CONTAINERS]);
        command.args(["-threads", &rayon::current_num_threads().min(16).to_string(), "-i"]).arg(input);
        // A capital V passes over cover pictures.
        command.args(["-map", "0:V:0", "-vf", "showinfo=checksum=0", sync_option, "passthrough"]);
        command.args(["-threads", "1", "-c:v", "pam", "-f", "image2pipe", "pipe:1"]);
        command.env_remove("FFREPORT").env("AV_LOG_FORCE_NOCOLOR", "1");
        let child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut ffmpeg = Self(child.map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => Error::invalid("video is read with ffmpeg, which is not on the PATH; install it, or save the frames as pictures"),
            _ => Error::invalid(format!("ffmpeg cannot be started: {cause}")),
        })?);
        let pipes = ffmpeg.0.stdout.take().zip(ffmpeg.0.stderr.take());
        let (pictures, log) = pipes.ok_or_else(|| Error::invalid("ffmpeg was started without its pipes"))?;
        Ok((ffmpeg, pictures, log))
    }

    /// Waits for the end, and says whether all went well.
    pub fn finish(mut self) -> bool {
        self.0.wait().is_ok_and(|status| status.success())
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        // Neither can fail in a way that leaves the process running.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use rustix::process::{Pid, test_kill_process};

    use super::*;
    use crate::source::tests::frames::{has_ffmpeg, write_long_video};

    #[test]
    fn ffmpeg_ends_when_it_is_dropped_or_its_reader_is_gone() {
        if !has_ffmpeg() {
            return;
        }
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("long.avi");
        write_long_video(&path);
        let started = || {
            let start = |option| {
                let (ffmpeg, mut pictures, log) = Ffmpeg::start(&path, option).unwrap();
                pictures.read_exact(&mut [0; 2]).ok().map(|()| (ffmpeg, pictures, log))
            };
            SYNC_OPTIONS.into_iter().find_map(start).unwrap()
        };

        let (ffmpeg, _pictures, _log) = started();
        let id = Pid::from_child(&ffmpeg.0);
        assert!(test_kill_process(id).is_ok());
        drop(ffmpeg);
        assert!(test_kill_process(id).is_err());

        let (ffmpeg, pictures, log) = started();
        drop((pictures, log));
        assert!(!ffmpeg.finish());
    }
}
