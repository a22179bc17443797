import { groupsOf, ifNodesFail } from './node-groups';
import { dnsAddressIn, isWrongDnsAddress } from '../../cluster/boot/dns-address';
import { BootFault } from '../../cluster/boot/fit';
import { refusedAmong } from '../../cluster/boot/labels';
import { NodeBoot, Startup } from '../../cluster/startup';
import { isCidr } from '../../network/addresses';
import { Named } from '../../network/model';
import { groupBy } from '../../util/collections';
import { BOOT_DOUBTS, wordsFor, wordsForDnsAddress } from '../boot-faults';
import { Finding, fix, notChecked, Observation, Result } from '../finding';
import { listed, namesOf } from '../phrases';
import { Rule } from '../rule';

/** The user data or the labels of nodes keep them out of the cluster. No message quotes the user data. */
export const badBootstrap: Rule<Startup> = { id: 'bad-bootstrap', check };

/** What the edit means for user data that an L2 makes. */
const IN_CDK: Partial<Record<BootFault['code'], string>> = {
  'not-mime': ', as ec2.MultipartUserData does',
  'old-script': ', and if the cluster added that call, set bootstrapEnabled: false',
};

const faultOf = ({ fit }: NodeBoot) => (fit?.verdict === 'wrong' ? fit.fault : undefined);

const launchesOf = (boots: NodeBoot[]): Named[] => boots.map(({ launch, group }) => launch ?? group);

function check(startup: Startup): Result[] {
  const boots = startup.boots();
  const { cidrs } = startup.network;
  const vpcCidrs = cidrs.length > 0 && cidrs.every(isCidr) ? cidrs : undefined;
  const sound = boots.filter((boot) => !faultOf(boot));
  const misdirected = sound.filter((boot) => isMisdirected(boot, vpcCidrs));
  return [
    ...groupBy(boots.filter(faultOf), (boot) => JSON.stringify(faultOf(boot))).map((alike) => cannotJoin(alike, faultOf(alike[0])!)),
    ...boots.flatMap(refusedLabels),
    ...groupBy(misdirected, ({ image }) => image).map(wrongDnsAddress),
    ...groupBy(sound.filter(doubtAbout), doubtAbout).map(unchecked),
  ];
}

function isMisdirected({ dnsAddress, serviceCidrs }: NodeBoot, vpcCidrs: string[] | undefined): boolean {
  if (serviceCidrs.length === 0) return false;
  // A range can only be meant as the cluster's own, while an address may be that of the user's resolver.
  if (typeof dnsAddress === 'object' && dnsAddress.range) return !serviceCidrs.map(dnsAddressIn).includes(dnsAddress.address);
  return serviceCidrs.every((serviceCidr) => isWrongDnsAddress(dnsAddress, serviceCidr, vpcCidrs));
}

function cannotJoin(boots: NodeBoot[], fault: BootFault): Finding {
  const [cause, edit] = wordsFor(fault);
  const launches = launchesOf(boots);
  const inCdk = boots.every(({ group, launch = group }) => launch.audience === 'l2') ? IN_CDK[fault.code] ?? '' : '';
  return {
    rule: 'bad-bootstrap',
    key: JSON.stringify(fault),
    headline: 'Nodes could not join the cluster with the user data that they are given.',
    causes: [{ text: `the user data of ${groupsOf(boots)} is at fault: ${cause}` }],
    explanation: [ifNodesFail(boots)],
    fixes: [fix(`in the user data of ${namesOf(launches)}, ${edit}${inCdk}`)],
    resourceIds: launches.map(({ id }) => id),
  };
}

/** EKS accepts such a label on a managed group, and hands it to the kubelet unless the image is custom. */
function refusedLabels(boot: NodeBoot): Finding[] {
  const labels = boot.isBootedByEks ? refusedAmong(boot.labelKeys) : [];
  if (labels.length === 0) return [];
  const [, edit] = wordsFor({ code: 'refused-label', labels });
  return [{
    rule: 'bad-bootstrap',
    key: `labels ${boot.group.id}`,
    headline: 'Nodes could not join the cluster with the labels that they are given.',
    causes: [{ text: `${boot.group.name} sets the label ${listed(labels)}, and the kubelet refuses to start with that` }],
    explanation: [ifNodesFail([boot])],
    fixes: [fix(`in the labels of ${boot.group.name}, ${edit}`)],
    resourceIds: [boot.group.id],
  }];
}

function wrongDnsAddress(boots: NodeBoot[]): Finding {
  const [{ dnsAddress, image, serviceCidrs }] = boots;
  const [cause, edit] = serviceCidrs.length === 1 ? wordsForDnsAddress(dnsAddress!, image, serviceCidrs[0]) : [
    `the user data gives a DNS address or a range of Services that is not this cluster's. EKS will choose ${serviceCidrs.join(' or ')}`,
    `give the range that EKS chooses, which is ${serviceCidrs[0]} in a VPC whose addresses start with 10 and otherwise ${serviceCidrs[1]}, or its tenth address`,
  ];
  const launches = launchesOf(boots);
  const byProps = image === 'al2' && boots.every(({ group }) => group.audience === 'l2') ? ', as dnsClusterIp in bootstrapOptions does' : '';
  return {
    rule: 'bad-bootstrap',
    key: `dns address ${image}`,
    headline: 'Pods would ask for DNS at an address that nothing serves.',
    causes: [{ text: `on ${groupsOf(boots)}, ${cause}` }],
    explanation: ['The nodes would join, and their pods could resolve no name.'],
    fixes: [fix(`in the user data of ${namesOf(launches)}, ${edit}${byProps}`)],
    resourceIds: launches.map(({ id }) => id),
  };
}

/** A clause. It is absent if the user data was checked. */
function doubtAbout({ fit, image, isEmpty }: NodeBoot): string | undefined {
  if (!fit) return 'synth cannot read it';
  if (fit.verdict !== 'unsure') return undefined;
  if (fit.doubt) return BOOT_DOUBTS[fit.doubt];
  if (image && image !== 'windows') return 'it may do more than synth can read';
  return isEmpty ? 'there is none, and only an image that joins by itself can do without' : 'synth does not know what the image does with it';
}

const unchecked = (boots: NodeBoot[]): Observation =>
  notChecked(`Whether the user data of ${groupsOf(boots)} joins the cluster was not checked, because ${doubtAbout(boots[0])}.`);
