import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { Socket as UdpSocket } from 'node:dgram';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { Server } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { LabPart } from '../availability';

/** Every address of the lab is in this range, which is reserved for documentation. */
export const ADDRESS_PREFIX = '198.51.100.';
const RESOLVER = `${ADDRESS_PREFIX}2`;
const UNSHARE = ['--map-root-user', '--net', '--mount'];
const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin:/sbin` };

export const networkLab: LabPart = {
  name: 'network namespace',
  missing() {
    const { status } = spawnSync('unshare', [...UNSHARE, 'sh', '-c', 'ip link set lo up && nft add table ip lab && command -v nsenter'], { env });
    return status === 0 ? undefined : 'it needs Linux with unprivileged user namespaces, and the packages util-linux, iproute2 and nftables';
  },
};

/** A network with only a loopback device, so that nothing in it can reach a real host. */
export interface Namespace {
  /** Port 443 of every address. */
  readonly https: Server;
  /** Port 53 of the only resolver. */
  readonly dns: UdpSocket;
  /** Put before a command to run it inside. */
  readonly launcher: string[];
  /** Replaces the nftables rules that arriving packets pass. */
  setRules(rules: string[]): void;
  close(): void;
}

export async function createNamespace(): Promise<Namespace> {
  const dir = mkdtempSync(join(tmpdir(), 'lab-namespace-'));
  writeFileSync(join(dir, 'resolv.conf'), `nameserver ${RESOLVER}\n`);
  // Other sources, such as systemd-resolved, would ask the machine's own resolver.
  writeFileSync(join(dir, 'nsswitch.conf'), 'hosts: dns\n');
  const setUp = [
    'ip link set lo up',
    `ip address add ${ADDRESS_PREFIX}1/24 dev lo`,
    'mount --bind resolv.conf /etc/resolv.conf',
    'mount --bind nsswitch.conf /etc/nsswitch.conf',
    'exec "$@"',
  ].join(' && ');
  const command = ['sh', '-c', setUp, 'sh', process.execPath, join(__dirname, 'sockets.cjs'), RESOLVER];
  const holder = spawn('unshare', [...UNSHARE, ...command], { cwd: dir, env, stdio: ['ignore', 'ignore', 'pipe', 'ipc'] });
  const errors = text(holder.stderr!);
  const sockets = await new Promise<{ https: Server; dns: UdpSocket }>((resolve, reject) => {
    const received: any = {};
    holder.on('message', (name: string, socket) => {
      received[name] = socket;
      if (received.https && received.dns) resolve(received);
    });
    holder.on('error', reject).on('exit', async () => reject(new Error(`The namespace could not be made: ${await errors}`)));
  });

  const launcher = ['nsenter', `--target=${holder.pid}`, '--user', '--net', '--mount', '--preserve-credentials'];
  return {
    ...sockets,
    launcher,
    setRules(rules) {
      const input = `flush ruleset\ntable ip lab { chain input { type filter hook input priority 0\n${rules.join('\n')}\n}\n}\n`;
      writeFileSync(join(dir, 'rules'), input);
      execFileSync(launcher[0], [...launcher.slice(1), 'nft', '-f', join(dir, 'rules')], { env });
    },
    close() {
      sockets.https.close();
      sockets.dns.close();
      holder.kill();
      rmSync(dir, { recursive: true });
    },
  };
}
