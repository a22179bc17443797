import { ADDRESS_SYMPTOM, allSymptomsOf, nodeSymptom, Symptom, SymptomRule } from './symptom';
import { fix } from '../../findings/finding';
import { counted } from '../../findings/phrases';
import { isLeaving, memberOn } from '../groups';
import { LiveCluster } from '../model';
import { quoted, sentence } from '../phrases';
import { podsWithoutAddress, workloadsWith } from '../workloads';

/** Pods, the user's too, have a node and get no address. */
export const addressSymptoms: SymptomRule = { id: 'unhealthy', check };

export const POD_NETWORK = { name: 'the network of the pods' };

function check(cluster: LiveCluster): Symptom[] {
  const { kubernetes, now } = cluster;
  const pods = podsWithoutAddress(kubernetes, now).filter(({ nodeName }) => !isLeaving(nodeName, cluster));
  if (pods.length === 0) return [];
  const [{ name, namespace, account }] = pods;
  const members = pods.map(({ nodeName }) => memberOn(nodeName, cluster));
  const nodes = members.every((member) => member && member.state !== 'ready') ? members.flatMap((member) => member ?? []).map(nodeSymptom) : [];
  const cnis = workloadsWith('cni', kubernetes).filter(({ unreadyPods = [] }) => unreadyPods.some(({ nodeName }) => nodeName === pods[0].nodeName));
  return [{
    kind: 'symptom',
    id: ADDRESS_SYMPTOM,
    about: [POD_NETWORK],
    conditions: ['pod-network'],
    seen: [`${counted(pods.length, 'pod')} with a node got no address.`, sentence(quoted(account))],
    followsFrom: [...nodes, ...cnis.flatMap(allSymptomsOf)],
    outlook: { next: fix('read the events of one pod, and then the CNI\'s log on its node', ['kubectl', '-n', namespace, 'describe', 'pod', name]) },
  }];
}
