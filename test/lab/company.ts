// A company's network on loopback: a proxy, and TLS under a CA that no machine trusts. Neither connects to anything but loopback.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { AddressInfo, connect, Server, Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { createServer as createTlsServer } from 'node:tls';
import { makeCertificates } from './certificates';

async function listen(server: Server) {
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => sockets.add(socket.on('error', () => {})));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stop = () => void [server.close(), sockets.forEach((socket) => socket.destroy())];
  return { port: (server.address() as AddressInfo).port, stop };
}

const join = (client: Socket, port: string) => pipeline(client, connect(Number(port), '127.0.0.1'), client, () => {});

/** Serves a local HTTP server over TLS, under the name localhost. */
export async function startTlsFront(url: string) {
  const certificates = makeCertificates(['localhost']);
  const { port, stop } = await listen(createTlsServer(certificates, (socket) => join(socket, new URL(url).port)));
  return { url: `https://localhost:${port}`, host: `localhost:${port}`, ca: certificates.ca, stop };
}

export async function startProxy() {
  const server = createServer();
  const { port, stop } = await listen(server);
  const proxy = {
    address: `127.0.0.1:${port}`,
    stop,
    /** The `host:port` of each tunnel that was asked for. */
    tunnels: [] as string[],
    /** As `user:password`. */
    login: undefined as string | undefined,
    /** Gives the status for a tunnel, or nothing to leave it unanswered. */
    statusFor: (_target: string): number | undefined => 200,
  };
  server.on('connect', ({ url = '', headers }, socket: Socket) => {
    proxy.tunnels.push(url);
    const login = headers['proxy-authorization'] && Buffer.from(headers['proxy-authorization'].split(' ')[1], 'base64').toString();
    const status = login === proxy.login ? proxy.statusFor(url) : 407;
    if (status === undefined) return;
    socket.write(`HTTP/1.1 ${status} Proxy\r\n\r\n`);
    if (status === 200) join(socket, url.split(':')[1]);
    else socket.end('<html>Denied</html>');
  });
  return proxy;
}
