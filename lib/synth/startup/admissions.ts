// Reads the access entries and the aws-auth that the app makes.
import { withRolesSpelled } from './iam';
import { named } from './named';
import { manifestsOf, objectsIn } from './objects';
import { readMapRoles } from '../../cluster/aws-auth';
import { Admissions } from '../../cluster/startup';
import { isKnown } from '../../network/unknown-text';
import { awsAuthManifestOf } from '../cdk-internals';
import { ClusterSite, membersOf, setting } from '../cluster/sites';
import { preflightOf } from '../state';
import { known } from '../template/value';

export function readAdmissions(site: ClusterSite): Admissions {
  const { resource, anchor, template: { app } } = site;
  const ourScope = preflightOf(anchor)?.scope;
  const entries = membersOf(site, 'access')
    .filter(({ type, construct }) => type === 'AWS::EKS::AccessEntry' && !construct.node.scopes.some((scope) => scope === ourScope))
    .map((entry) => ({ ...named(entry), roleArn: withRolesSpelled(entry.text('PrincipalArn') ?? '', app), type: entry.text('Type') ?? 'STANDARD' }));
  return {
    // EKS's API, which CloudFormation calls, has this default.
    mode: resource && known(setting(resource, 'AccessConfig', 'AuthenticationMode') ?? 'CONFIG_MAP'),
    entries,
    ...readAwsAuth(site),
  };
}

function readAwsAuth(site: ClusterSite): Pick<Admissions, 'awsAuth' | 'awsAuthManifest'> {
  const writers = manifestsOf(site).filter((manifest) => manifest.text('Manifest')?.includes('"name":"aws-auth"'));
  if (writers.length === 0) return {};
  const [writer] = writers;
  const configMap = objectsIn(writer).find(({ kind, metadata }) => kind === 'ConfigMap' && metadata?.name === 'aws-auth');
  // Of several writers, any one may come last.
  if (!configMap || writers.length > 1) return { awsAuth: 'unsure' };
  const mapRoles = withRolesSpelled(String(configMap.data?.mapRoles ?? ''), site.template.app);
  const awsAuth = readMapRoles(mapRoles);
  return {
    awsAuth: awsAuth === 'invalid' && !isKnown(mapRoles) ? 'unsure' : awsAuth,
    awsAuthManifest: writer.construct === awsAuthManifestOf(site.anchor) ? undefined : named(writer),
  };
}
