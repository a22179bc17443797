import { awscdk } from 'projen';

export const TARGETS = {
  publishToPypi: { distName: 'cdk-eks-preflight', module: 'cdk_eks_preflight' },
  publishToMaven: { mavenGroupId: 'io.github.cdk-eks-preflight', mavenArtifactId: 'cdk-eks-preflight', javaPackage: 'io.github.cdkekspreflight' },
  publishToNuget: { packageId: 'CdkEksPreflight', dotNetNamespace: 'CdkEksPreflight' },
  publishToGo: { moduleName: 'github.com/cdk-eks-preflight/cdk-eks-preflight-go' },
} satisfies Partial<awscdk.AwsCdkConstructLibraryOptions>;

export function configurePackages(project: awscdk.AwsCdkConstructLibrary) {
  // The jar needs a jsii-runtime at least as new as jsii-pacmak, so raise this only to one that Maven resolves.
  project.addDevDeps('jsii-pacmak@1.140.0');
  project.addDevDeps('jsii-rosetta@5.9.72'); // runs on Node.js 20

  project.package.addField('files', [
    '.jsii',
    '.jsii.tabl.json', // the code samples in each language
    'assets',
    // The manual, with all that it links to.
    'API.md',
    'CHANGELOG.md',
    'CONTRIBUTING.md',
    'docs',
    'examples/*.{md,ts}',
    'examples/cdk*.json',
    'examples/blueprints/{app.ts,cdk.json,package.json}',
    'examples/java/{pom.xml,src/**}',
    'examples/python/*.{py,txt}',
    'build/index.d.ts',
    'build/constructs/*.d.ts',
    'build/**/*.js',
    // These run only as part of a bundle in assets/.
    '!build/{aws,cli,diagnose,kubernetes,transport}',
  ]);
}
