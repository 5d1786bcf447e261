//! The tree of nodes, and the mesh instances in the default scene.

use glam::{DMat4, DVec3, Quat, Vec3, Vec4};

use super::json::{self, Root, item};
use crate::error::{Result, bail, ensure};
use crate::rig::{Node, Transform, world_matrices};

/// The most primitives in a scene, counting every instance.
const MAX_PRIMITIVES: usize = 1 << 22;

/// The rig node that is added at the origin, as the parent of all the file's root nodes.
const ROOT_NODE: usize = 0;

/// The file's nodes, reordered so that parents come before their children. An index in that order
/// is called a rig node, since the rig keeps the same list.
pub(super) struct Scene<'a> {
    pub(super) nodes: Vec<Node>,
    /// The transform from each rig node to the world, in the stored pose.
    pub(super) world: Vec<DMat4>,
    /// The rig node of each of the file's nodes. Nodes in a cycle outside the scene have none.
    pub(super) rig_nodes: Vec<Option<usize>>,
    pub(super) instances: Vec<Instance<'a>>,
}

/// A mesh as one node instances it. In a file with no scene, a mesh may have no node.
pub(super) struct Instance<'a> {
    pub(super) mesh: &'a json::Mesh,
    pub(super) node: Option<&'a json::Node>,
    pub(super) rig_node: usize,
}

impl<'a> Scene<'a> {
    pub(super) fn new(root: &'a Root) -> Result<Self> {
        let mut scene = Self {
            nodes: vec![Node { parent: ROOT_NODE, transform: Transform::IDENTITY }],
            world: Vec::new(),
            rig_nodes: vec![None; root.nodes.len()],
            instances: Vec::new(),
        };
        let parentless = parentless(root);
        let has_scene = !root.scenes.is_empty() && !root.nodes.is_empty();
        let roots = if has_scene { default_scene(root)? } else { &parentless };
        scene.add_trees(root, roots, true)?;
        // The joints of a skin may be outside the scene.
        scene.add_trees(root, &parentless, false)?;
        if !has_scene && scene.instances.is_empty() {
            let at_origin = |mesh| Instance { mesh, node: None, rig_node: ROOT_NODE };
            scene.instances = root.meshes.iter().map(at_origin).collect();
        }
        let primitives = scene.instances.iter().map(|instance| instance.mesh.primitives.len());
        ensure!(
            primitives.fold(0, usize::saturating_add) <= MAX_PRIMITIVES,
            TooLarge,
            "it shows more than the limit of {MAX_PRIMITIVES} primitives"
        );
        scene.world = world_matrices(&scene.nodes);
        Ok(scene)
    }

    /// Adds `roots` and their descendants, depth first. Unless the trees are `in_scene`, their
    /// meshes are not instanced, and nodes that are missing or already added are skipped with no
    /// error.
    fn add_trees(&mut self, root: &'a Root, roots: &[usize], in_scene: bool) -> Result<()> {
        let mut pending: Vec<_> = roots.iter().rev().map(|&index| (index, ROOT_NODE)).collect();
        while let Some((index, parent)) = pending.pop() {
            let is_new = self.rig_nodes.get(index) == Some(&None);
            if !is_new && !in_scene {
                continue;
            }
            let node = item(&root.nodes, "node", index)?;
            ensure!(
                is_new,
                Invalid,
                "node {index} has two parents, or is its own ancestor in a cycle"
            );
            let rig_node = self.nodes.len();
            self.rig_nodes[index] = Some(rig_node);
            self.nodes.push(Node { parent, transform: transform(node) });
            if let Some(mesh) = node.mesh.filter(|_| in_scene) {
                let mesh = item(&root.meshes, "mesh", mesh)?;
                self.instances.push(Instance { mesh, node: Some(node), rig_node });
            }
            pending.extend(node.children().iter().rev().map(|&child| (child, rig_node)));
        }
        Ok(())
    }

    /// The rig node of the file's node `node`.
    pub(super) fn rig_node(&self, node: usize) -> Result<usize> {
        let Some(rig_node) = *item(&self.rig_nodes, "node", node)? else {
            bail!(Invalid, "node {node} is its own ancestor in a cycle");
        };
        Ok(rig_node)
    }
}

/// The root nodes of the file's default scene, or else of the first scene that has any.
fn default_scene(root: &Root) -> Result<&[usize]> {
    let first_with_nodes = || root.scenes.iter().position(|scene| !scene.nodes.is_empty());
    Ok(&item(&root.scenes, "scene", root.scene.or_else(first_with_nodes).unwrap_or(0))?.nodes)
}

fn parentless(root: &Root) -> Vec<usize> {
    let mut nodes: Vec<_> = (0..root.nodes.len()).map(Some).collect();
    for &child in root.nodes.iter().flat_map(json::Node::children) {
        nodes.get_mut(child).map(Option::take);
    }
    nodes.into_iter().flatten().collect()
}

fn transform(node: &json::Node) -> Transform {
    match &node.matrix {
        Some(matrix) => Transform::Matrix(DMat4::from_cols_array(matrix)),
        None => Transform::Parts {
            scale: node.scale.map_or(Vec3::ONE, Vec3::from),
            rotation: Quat::from_vec4(
                node.rotation.map_or(Vec4::W, Vec4::from).normalize_or(Vec4::W),
            ),
            translation: node.translation.map_or(DVec3::ZERO, DVec3::from),
        },
    }
}
