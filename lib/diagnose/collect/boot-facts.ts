// Says what a node's user data and console output show. Both may hold secrets, so nothing of their text leaves this file.
import { dnsAddressOf } from '../../cluster/boot/dns-address';
import { fitOf, Image } from '../../cluster/boot/fit';
import { describesCluster, mentionsKubernetes, proxyOf, readUserData } from '../../cluster/boot/user-data';
import { BootFacts, ClusterFacts, ConsoleSign } from '../model';

export function factsOfUserData(base64: string, image: Image | undefined, { name, api }: ClusterFacts): BootFacts | undefined {
  const userData = readUserData(base64);
  return userData && {
    fit: fitOf(userData, image, { name, ...api }),
    fitForNodeadm: fitOf(userData, 'al2023', { name, ...api }),
    mayHoldMore: userData.mayHoldMore,
    describesCluster: describesCluster(userData) === 'yes',
    mentionsKubernetes: mentionsKubernetes(userData),
    proxy: proxyOf(userData),
    dnsAddress: dnsAddressOf(userData, image),
  };
}

const SIGNS: Record<ConsoleSign, RegExp> = {
  'no-bootstrap-script': /bootstrap\.sh(:? has been removed|: (No such file|not found|command not found))/i,
  'no-node-config': /no config in chain|could not find NodeConfig|is missing in cluster configuration/i,
  'waits-for-ec2': /retrying request EC2\/DescribeInstances|Connect timeout on endpoint URL: "https:\/\/ec2\./i,
  'ec2-denies': /UnauthorizedOperation/,
  'unauthorized': /Unable to register node.*Unauthorized/i,
  'untrusted-api': /x509: certificate signed by unknown authority/,
  'no-such-host': /no such host|Could not resolve host/i,
};

export function signsInConsole(base64: string): ConsoleSign[] {
  const text = Buffer.from(base64, 'base64').toString();
  return (Object.keys(SIGNS) as ConsoleSign[]).filter((sign) => SIGNS[sign].test(text));
}
