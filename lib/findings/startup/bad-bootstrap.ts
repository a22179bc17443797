import { ifNodesFail } from './consequence';
import { isWrongDnsAddress } from '../../cluster/boot/dns-address';
import { BootFault } from '../../cluster/boot/fit';
import { refusedAmong } from '../../cluster/boot/labels';
import { NodeBoot, Startup } from '../../cluster/startup';
import { isCidr } from '../../network/addresses';
import { Named } from '../../network/model';
import { groupBy } from '../../util/collections';
import { BOOT_DOUBTS, wordsFor, wordsForDnsAddress } from '../boot-faults';
import { Finding, fix, notChecked, Observation, Result } from '../finding';
import { namesOf } from '../phrases';
import { Rule } from '../rule';

/** The user data or the labels of nodes keep them out of the cluster. No message quotes the user data. */
export const badBootstrap: Rule<Startup> = { id: 'bad-bootstrap', check };

const faultOf = ({ fit }: NodeBoot) => (fit?.verdict === 'wrong' ? fit.fault : undefined);

const groupsOf = (boots: NodeBoot[]) => namesOf(boots.map(({ group }) => group));
const launchesOf = (boots: NodeBoot[]): Named[] => boots.map(({ launch, group }) => launch ?? group);

function check(startup: Startup): Result[] {
  const boots = startup.boots();
  const { cidrs } = startup.network;
  const vpcCidrs = cidrs.length > 0 && cidrs.every(isCidr) ? cidrs : undefined;
  const sound = boots.filter((boot) => !faultOf(boot));
  const misdirected = sound.filter(({ dnsAddress, serviceCidr }) => serviceCidr && isWrongDnsAddress(dnsAddress, serviceCidr, vpcCidrs));
  return [
    ...groupBy(boots.filter(faultOf), (boot) => JSON.stringify(faultOf(boot))).map((alike) => cannotJoin(alike, faultOf(alike[0])!)),
    ...boots.flatMap(refusedLabels),
    ...groupBy(misdirected, ({ image }) => image).map(wrongDnsAddress),
    ...groupBy(sound.filter(doubtAbout), doubtAbout).map(unchecked),
  ];
}

function cannotJoin(boots: NodeBoot[], fault: BootFault): Finding {
  const [cause, edit] = wordsFor(fault);
  const launches = launchesOf(boots);
  const asArchive = fault.code === 'not-mime' && launches.every(({ audience }) => audience === 'l2') ? ', as ec2.MultipartUserData does' : '';
  return {
    rule: 'bad-bootstrap',
    key: JSON.stringify(fault),
    headline: 'Nodes could not join the cluster with the user data that they are given.',
    causes: [{ text: `as for the user data of ${groupsOf(boots)}, ${cause}` }],
    explanation: [ifNodesFail(boots)],
    fixes: [fix(`in the user data of ${namesOf(launches)}, ${edit}${asArchive}`)],
    resourceIds: launches.map(({ id }) => id),
  };
}

/** EKS accepts such a label on a managed group, and hands it to the kubelet unless the image is custom. */
function refusedLabels(boot: NodeBoot): Finding[] {
  const labels = boot.isBootedByEks ? refusedAmong(boot.labelKeys) : [];
  if (labels.length === 0) return [];
  const [cause, edit] = wordsFor({ code: 'refused-label', labels });
  return [{
    rule: 'bad-bootstrap',
    key: `labels ${boot.group.id}`,
    headline: 'Nodes could not join the cluster with the labels that they are given.',
    causes: [{ text: `as for ${boot.group.name}, ${cause}` }],
    explanation: [ifNodesFail([boot])],
    fixes: [fix(`in the labels of ${boot.group.name}, ${edit}`)],
    resourceIds: [boot.group.id],
  }];
}

function wrongDnsAddress(boots: NodeBoot[]): Finding {
  const [{ dnsAddress, image, serviceCidr }] = boots;
  const [cause, edit] = wordsForDnsAddress(dnsAddress!, image, serviceCidr!);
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
