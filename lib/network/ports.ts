import { PortRange } from './model';

export const HTTPS = 443;

export const ALL_PORTS: PortRange = [0, 65535];

/** The source ports of Lambda and of NAT gateways: https://docs.aws.amazon.com/vpc/latest/userguide/custom-network-acl.html */
export const ALL_EPHEMERAL: PortRange = [1024, 65535];

/** The source ports of Linux. Fargate's are not documented, and to assume the wider range would raise false alarms. */
export const LINUX_EPHEMERAL: PortRange = [32768, 60999];

/** The TCP ports of an EC2 rule, or nothing if it is for another protocol. Protocol -1 ignores the ports given. */
export function tcpPorts(protocol: string | number | undefined, from?: number, to?: number): PortRange | undefined {
  const name = String(protocol).toLowerCase();
  if (name === '-1' || name === 'all') return ALL_PORTS;
  if (name !== '6' && name !== 'tcp') return undefined;
  return from === undefined || to === undefined || from < 0 ? ALL_PORTS : [from, to];
}

export const covers = ([from, to]: PortRange, port: number): boolean => from <= port && port <= to;

export function coversHttps(protocol: string | number | undefined, from?: number, to?: number): boolean {
  const ports = tcpPorts(protocol, from, to);
  return ports !== undefined && covers(ports, HTTPS);
}
