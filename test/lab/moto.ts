// moto (https://github.com/getmoto/moto), an independent implementation of EC2's API, as a server on loopback.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { fromPyPi } from './cache';

const VERSION = '5.2.7';

// moto[server] would add the dependencies of every other service.
export const motoLab = fromPyPi('moto server', `moto-${VERSION}`, [`moto==${VERSION}`, 'flask==3.1.3', 'flask-cors==6.0.5']);

/** A Python that has boto3, once moto is installed. */
export const motoPython = join(motoLab.home, 'bin', 'python');

/** The account that owns what moto holds. */
export const MOTO_ACCOUNT = '123456789012';

export interface Moto {
  readonly url: string;
  stop(): Promise<void>;
}

export async function startMoto(): Promise<Moto> {
  const why = motoLab.missing();
  if (why) throw new Error(`There is no ${motoLab.name}: ${why}`);
  const server = spawn(motoPython, ['-m', 'moto.server', '--host', '127.0.0.1', '--port', '0'], {
    // Its catalogue of machine images takes a second to load for each region.
    env: { ...process.env, MOTO_EC2_LOAD_DEFAULT_AMIS: 'false' },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const exited = once(server, 'exit');
  let log = '';
  const url = await new Promise<string>((resolve, reject) => {
    server.stderr.on('data', function listen(chunk) {
      log += chunk;
      const [address] = /http:\/\/127\.0\.0\.1:\d+(?=\D)/.exec(log) ?? [];
      if (address) {
        server.stderr.off('data', listen).resume();
        resolve(address);
      }
    });
    exited.then(() => reject(new Error(`moto did not start:\n${log}`)), reject);
  });
  return {
    url,
    async stop() {
      server.kill();
      await exited;
    },
  };
}
