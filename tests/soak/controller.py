"""A MIDI controller on JACK that never rests: faders, notes and clock, about 2,000 messages a second."""

import ctypes
import itertools
import signal
from collections.abc import Iterator

MESSAGES_PER_PERIOD = 43
PORT_IS_OUTPUT = 2
NO_START_SERVER = 1

jack = ctypes.CDLL("libjack.so.0")
for function in (jack.jack_client_open, jack.jack_port_register, jack.jack_port_get_buffer):
    function.restype = ctypes.c_void_p


def messages() -> Iterator[bytes]:
    for count in itertools.count():
        turn, place = divmod(count, MESSAGES_PER_PERIOD)
        if place == 0:
            yield b"\xf8"
        elif place == 1:
            yield bytes([0x90, 36, 127 * (turn // 8 % 2)])
        else:
            yield bytes([0xB0, 16 + place % 8, abs((turn + place) % 254 - 127)])


client = ctypes.c_void_p(jack.jack_client_open(b"flood", NO_START_SERVER, None))
assert client, "there is no JACK server"
port = ctypes.c_void_p(jack.jack_port_register(client, b"out", b"8 bit raw midi", PORT_IS_OUTPUT, 0))
stream = messages()


def process(frames: int, _: int) -> int:
    buffer = ctypes.c_void_p(jack.jack_port_get_buffer(port, frames))
    jack.jack_midi_clear_buffer(buffer)
    for time, message in zip(range(MESSAGES_PER_PERIOD), stream):
        jack.jack_midi_event_write(buffer, time, message, len(message))
    return 0


callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_uint32, ctypes.c_void_p)(process)
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
jack.jack_set_process_callback(client, callback, None)
jack.jack_activate(client)
signal.sigwait([signal.SIGTERM])
jack.jack_client_close(client)
