// The system calls that a server may not make, as a classic BPF program for bubblewrap's --seccomp.

const ARCHITECTURES = {
  x64: {
    audit: 0xc000003e,
    calls: { socket: 41, clone: 56, unshare: 272, seccomp: 317 },
    // ptrace, syslog, add_key, request_key, keyctl, perf_event_open, open_by_handle_at, process_vm_writev, bpf, userfaultfd
    refused: [101, 103, 248, 249, 250, 298, 304, 311, 321, 323],
    // shmget, semget, msgget, memfd_create, memfd_secret
    uncounted: [29, 64, 68, 319, 447],
  },
  arm64: {
    audit: 0xc00000b7,
    calls: { socket: 198, clone: 220, unshare: 97, seccomp: 277 },
    refused: [117, 116, 217, 218, 219, 241, 265, 271, 280, 282],
    uncounted: [194, 190, 186, 279, 447],
  },
};
export type Architecture = keyof typeof ARCHITECTURES;
export const isSupported = (architecture: string): architecture is Architecture => architecture in ARCHITECTURES;

// The three of io_uring, which strace cannot see into, and clone3, whose flags a filter cannot read. Runtimes fall back.
const MISSING = [425, 426, 427, 435];
const X32_CALLS = 0x40000000;
const CLONE_NEWUSER = 0x10000000;
// A filter of the server's own with a listener would outrank strace's.
const SECCOMP_NEW_LISTENER = 8;
// Unix, IPv4, IPv6 and netlink. Others, such as vsock, are not confined to the private network.
const SOCKET_FAMILIES = [1, 2, 10, 16];

type Instruction = [code: number, ifTrue: number, ifFalse: number, operand: number];
const [EQUALS, AT_LEAST, HAS_BITS] = [0x15, 0x35, 0x45];
const [CALL, ARCHITECTURE, FIRST_ARGUMENT, SECOND_ARGUMENT] = [0, 4, 16, 24];
const load = (offset: number): Instruction => [0x20, 0, 0, offset];
const give = (result: number): Instruction => [0x06, 0, 0, result];
const ALLOW = give(0x7fff0000);
const EPERM = give(0x50000 + 1);
const ENOSYS = give(0x50000 + 38);
const EAFNOSUPPORT = give(0x50000 + 97);
const when = (test: number, operand: number, ...body: Instruction[]): Instruction[] => [
  [test, 0, body.length, operand],
  ...body,
];

/** `boundMemory` also takes away the ways to hold memory that counts towards no process. */
export function seccompFilter(architecture: Architecture, boundMemory: boolean): Buffer {
  const { audit, calls, refused, uncounted } = ARCHITECTURES[architecture];
  const refuseFlag = (call: number, argument: number, flag: number) =>
    when(EQUALS, call, load(argument), ...when(HAS_BITS, flag, EPERM), ALLOW);
  const families = SOCKET_FAMILIES.flatMap((family) => when(EQUALS, family, ALLOW));
  const native = [
    load(CALL),
    ...when(AT_LEAST, X32_CALLS, ENOSYS),
    ...[...MISSING, ...(boundMemory ? uncounted : [])].flatMap((call) => when(EQUALS, call, ENOSYS)),
    ...refused.flatMap((call) => when(EQUALS, call, EPERM)),
    ...refuseFlag(calls.clone, FIRST_ARGUMENT, CLONE_NEWUSER),
    ...refuseFlag(calls.unshare, FIRST_ARGUMENT, CLONE_NEWUSER),
    ...refuseFlag(calls.seccomp, SECOND_ARGUMENT, SECCOMP_NEW_LISTENER),
    ...when(EQUALS, calls.socket, load(FIRST_ARGUMENT), ...families, EAFNOSUPPORT),
    ALLOW,
  ];
  const program = [load(ARCHITECTURE), ...when(EQUALS, audit, ...native), ENOSYS];
  const bytes = Buffer.alloc(program.length * 8);
  program.forEach(([code, ifTrue, ifFalse, operand], index) => {
    bytes.writeUInt16LE(code, index * 8);
    bytes.set([ifTrue, ifFalse], index * 8 + 2);
    bytes.writeUInt32LE(operand, index * 8 + 4);
  });
  return bytes;
}
